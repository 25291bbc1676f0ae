//! Every format and survey, in the order in which recognition tries them.

use discdig_core::{Family, Registry};

const THREE_DO: Option<&str> = Some("opera");
const XENOSAGA: Option<&str> = Some("xenosaga");
const XBOX: Option<&str> = Some("xdvdfs");

/// The formats and surveys that discdig knows.
pub static REGISTRY: Registry = Registry(&[
    (None, discdig_disc::image::FAMILY),
    (None, crate::archives::FAMILY),
    (THREE_DO, discdig_3do::opera::FAMILY),
    (None, discdig_disc::xdvdfs::FAMILY),
    (None, discdig_disc::iso9660::FAMILY),
    (XENOSAGA, discdig_xenosaga::disc::FAMILY),
    (XBOX, discdig_aska::containers::FAMILY),
    (XBOX, discdig_aska::scenes::FAMILY),
    (XBOX, discdig_aska::assets::FAMILY),
    (None, discdig_jvm::FAMILY),
    (XENOSAGA, discdig_xenosaga::events::FAMILY),
    (THREE_DO, discdig_3do::programs::FAMILY),
    (THREE_DO, discdig_3do::sound::FAMILY),
    (THREE_DO, discdig_3do::stream::FAMILY),
    (THREE_DO, discdig_3do::pictures::FAMILY),
    (THREE_DO, discdig_3do::studios::FAMILY),
    (THREE_DO, discdig_3do::checklist::FAMILY),
    (XENOSAGA, discdig_xenosaga::art::FAMILY),
    (XENOSAGA, discdig_xenosaga::sound::FAMILY),
    (XENOSAGA, discdig_xenosaga::text::FAMILY),
    (None, Family { formats: &[&crate::table::TABLE], surveys: &[] }),
]);
