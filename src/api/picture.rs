use super::row::Row;
use crate::tools::view;

/// A drawing of a room for a web page, from [`Evaluator::draw`](crate::Evaluator::draw) or
/// [`Stepper::picture`](crate::Stepper::picture). It can show any step without running the room again.
///
/// ```
/// use roomwalk::{Evaluator, Options, Room, Rule, View};
///
/// let evaluator = Evaluator::new(&Rule::load("four-way")?, &Options::default())?;
/// let mut picture = evaluator.draw(&Room::new().with("grid", "S.G"), &View::default())?;
/// assert_eq!(picture.row().unwrap().outcome(), "goal");
/// picture.go_to(Some(1));
/// assert_eq!(picture.parts().note.unwrap(), "step 1 of 2: step(east), at 0 1, cost 1");
/// # Ok::<(), roomwalk::Error>(())
/// ```
pub struct Picture {
    pub(super) drawn: view::RoomPicture,
    pub(super) row: Option<Row>,
}

/// The parts of a [`Picture`], for a page to lay out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PictureParts {
    /// The room as an SVG element. One unit is a cell, and the top-left cell begins at (0, 0).
    pub room: String,
    /// The key as HTML, with a `span` for each entry.
    pub key: String,
    /// Plain text that says which step is shown, or that the run is longer than the picture.
    pub note: Option<String>,
}

impl Picture {
    /// The CSS that the parts need. It applies inside an element of the class `roomwalk`.
    pub const STYLE: &str = view::STYLE;

    /// Returns the room's results, or `None` if it was drawn without being run.
    pub fn row(&self) -> Option<&Row> {
        self.row.as_ref()
    }

    /// Returns the label of each action of the path, as far as the path is drawn.
    pub fn actions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.drawn.actions()
    }

    /// Selects the state after `step` actions, or the whole path if `step` is `None`.
    pub fn go_to(&mut self, step: Option<usize>) {
        self.drawn.go_to(step);
    }

    /// Draws the selected step, or the whole path.
    pub fn parts(&self) -> PictureParts {
        let (room, key, note) = self.drawn.parts();
        PictureParts { room, key, note }
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Picture").field(&self.drawn.caption).finish()
    }
}
