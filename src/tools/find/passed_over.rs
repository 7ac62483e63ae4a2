//! Counts the rooms that a search passes over for one kind of reason.

use std::sync::Mutex;

use crate::base::room_error::RoomError;

#[derive(Default)]
pub(crate) struct PassedOver(Mutex<(u64, Option<String>)>);

impl PassedOver {
    pub(super) fn add(&self, error: Option<&RoomError>) {
        let cause = error.map(RoomError::to_string);
        let Ok(mut known) = self.0.lock() else { return };
        known.0 += 1;
        // The first in the alphabet stays, so that threads do not decide which.
        if let Some(cause) = cause.filter(|cause| known.1.as_deref().is_none_or(|known| cause.as_str() < known)) {
            known.1 = Some(cause);
        }
    }

    /// How many rooms did `what`, with one cause. `None` if none did.
    pub fn note(&self, what: &str) -> Option<String> {
        let (count, cause) = &*self.0.lock().ok()?;
        let such_as = cause.as_ref().map_or_else(String::new, |cause| format!(", such as: {cause}"));
        (*count > 0).then(|| format!("{} {what}{such_as}", crate::base::text::counted(*count, "room")))
    }
}
