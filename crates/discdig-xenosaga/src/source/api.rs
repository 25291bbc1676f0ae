//! The engine's classes and the lost interfaces, as far as the scripts show them.

use discdig_core::media::{Part, Syntax, Text};
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View};
use discdig_jvm::Skeletons;

use crate::events::volume::Volume;

/// The engine's classes that extend another, which no reference to them shows.
const SUPERCLASSES: &[(&str, &str)] = &[
    ("xeno/Enepc", "xeno/Chr"),
    ("xeno/MAPUnit", "xeno/Unit"),
    ("xeno/Monitor", "xeno/Unit"),
    ("xeno/Uwamono", "xeno/Unit"),
];

pub struct Api(Skeletons);

impl Survey for Api {
    const SUBJECTS: &'static [&'static str] = &["fl00"];
    const VIEWS: &'static [View] =
        &[View::new("api", "empty engine classes and interfaces, against which the sources compile")];
    type Summary = Skeletons;

    fn summarise(node: &Node) -> Result<Option<Skeletons>> {
        Ok(Volume::of(node)
            .map(|volume| Skeletons::needed_by(volume.classes(node).iter().map(|member| &*member.class))))
    }

    fn merge(summaries: Vec<Surveyed<Skeletons>>) -> Self {
        let mut all = Skeletons::default();
        summaries.into_iter().for_each(|surveyed| all.merge(surveyed.summary));
        SUPERCLASSES.iter().for_each(|(class, superclass)| all.set_superclass(class, superclass));
        Self(all)
    }

    fn render(&self, _: &Scope, _: &str) -> Result<Media> {
        Ok(Vec::from_iter(
            self.0.sources().map(|(name, text)| Part::new(name, Text::new(Syntax::Java, text))),
        )
        .into())
    }
}
