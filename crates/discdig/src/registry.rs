//! Every format and survey, in the order in which recognition tries them.

use discdig_core::{Family, Registry};

/// The formats and surveys that discdig knows.
pub static REGISTRY: Registry = Registry(&[
    discdig_disc::image::FAMILY,
    crate::archives::FAMILY,
    discdig_3do::opera::FAMILY,
    discdig_disc::xdvdfs::FAMILY,
    discdig_disc::iso9660::FAMILY,
    discdig_xenosaga::disc::FAMILY,
    discdig_aska::containers::FAMILY,
    discdig_aska::scenes::FAMILY,
    discdig_aska::assets::FAMILY,
    discdig_jvm::FAMILY,
    discdig_xenosaga::events::FAMILY,
    discdig_3do::programs::FAMILY,
    discdig_3do::sound::FAMILY,
    discdig_3do::stream::FAMILY,
    discdig_3do::pictures::FAMILY,
    discdig_3do::studios::FAMILY,
    discdig_3do::checklist::FAMILY,
    discdig_xenosaga::art::FAMILY,
    discdig_xenosaga::sound::FAMILY,
    discdig_xenosaga::text::FAMILY,
    Family { formats: &[&crate::table::TABLE], surveys: &[] },
]);
