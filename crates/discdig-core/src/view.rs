//! How a format declares the ways in which a node can be shown.

/// A named way to look at a node, or at a survey.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    /// What the user types after `--view`.
    pub name: &'static str,
    /// What it shows, in one line.
    pub about: &'static str,
    /// `convert` writes it when no view is named.
    pub is_default: bool,
    /// It holds all that the children hold, so `convert` leaves them out.
    pub covers_children: bool,
    /// Its file takes the place of the node's extension: `Foo.class` gives `Foo.java`.
    pub replaces_extension: bool,
    /// The report shows it.
    pub in_report: bool,
    /// The report writes it as `notes/NAME.txt`: a table whose first column is a hash.
    pub in_notes: bool,
    /// It is a quick stand-in, which the report writes in place of a slow default view.
    pub is_preview: bool,
}

impl View {
    /// A view that is made only when it is asked for.
    pub const fn new(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about,
            is_default: false,
            covers_children: false,
            replaces_extension: false,
            in_report: false,
            in_notes: false,
            is_preview: false,
        }
    }

    /// Sets [`is_default`](Self::is_default).
    #[must_use]
    pub const fn by_default(self) -> Self {
        Self { is_default: true, ..self }
    }

    /// Sets [`covers_children`](Self::covers_children).
    #[must_use]
    pub const fn covering_children(self) -> Self {
        Self { covers_children: true, ..self }
    }

    /// Sets [`replaces_extension`](Self::replaces_extension).
    #[must_use]
    pub const fn replacing_extension(self) -> Self {
        Self { replaces_extension: true, ..self }
    }

    /// Sets [`in_report`](Self::in_report).
    #[must_use]
    pub const fn reported(self) -> Self {
        Self { in_report: true, ..self }
    }

    /// Sets [`is_preview`](Self::is_preview).
    #[must_use]
    pub const fn previewing(self) -> Self {
        Self { is_preview: true, ..self }
    }

    /// Sets [`in_notes`](Self::in_notes).
    #[must_use]
    pub const fn noted(self) -> Self {
        Self { in_notes: true, ..self }
    }
}
