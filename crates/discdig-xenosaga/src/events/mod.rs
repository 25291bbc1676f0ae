//! Event volumes, their classes and the story that they tell.

pub(crate) mod calls;
mod census;
mod class_map;
pub(crate) mod dialogue;
mod links;
mod manifest;
mod natives;
mod scene_script;
mod scenes;
pub(crate) mod story;
mod trace;
pub(crate) mod volume;

use discdig_core::{Family, SurveyEntry};

/// The formats and surveys of this module.
pub static FAMILY: Family = Family {
    formats: &[&volume::FL00, &volume::CLASS_STUB, &scene_script::SCENE_SCRIPT],
    surveys: &[
        SurveyEntry::of::<scenes::Scenes>(),
        SurveyEntry::of::<dialogue::Dialogue>(),
        SurveyEntry::of::<dialogue::Literals>(),
        SurveyEntry::of::<story::Story>(),
        SurveyEntry::of::<calls::Calls>(),
        SurveyEntry::of::<natives::Natives>(),
        SurveyEntry::of::<manifest::Manifest>(),
        SurveyEntry::of::<class_map::ClassMap>(),
        SurveyEntry::of::<census::Census>(),
        SurveyEntry::of::<crate::source::Api>(),
    ],
};
