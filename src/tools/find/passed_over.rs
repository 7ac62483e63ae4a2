//! Counts the rooms that a search passes over for one kind of reason.

use std::sync::Mutex;

use crate::base::room_error::RoomError;

/// A count of skipped rooms, and one example of the cause.
#[derive(Default)]
pub(crate) struct PassedOver(Mutex<(u64, Option<String>)>);

impl PassedOver {
    pub(super) fn add(&self, error: Option<&RoomError>) {
        let cause = error.map(RoomError::to_string);
        let Ok(mut known) = self.0.lock() else { return };
        known.0 += 1;
        // The alphabetically first cause is kept, so that the example does not depend on the threads.
        if let Some(cause) = cause.filter(|cause| known.1.as_deref().is_none_or(|known| cause.as_str() < known)) {
            known.1 = Some(cause);
        }
    }

    /// Returns a note that gives the number of rooms, then `what`, then the example. Returns `None` if the count is 0.
    pub fn note(&self, what: &str) -> Option<String> {
        let (count, cause) = &*self.0.lock().ok()?;
        let such_as = cause.as_ref().map_or_else(String::new, |cause| format!(", such as: {cause}"));
        (*count > 0).then(|| format!("{} {what}{such_as}", crate::base::text::counted(*count, "room")))
    }
}
