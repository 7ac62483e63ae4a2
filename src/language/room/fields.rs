//! The names of a room's fields.

/// The names of a room's fields. No param may have one of these names.
pub(crate) const FIELDS: [&str; 18] = [
    "id",
    "grid",
    "rows",
    "cols",
    "obstacles",
    "map",
    "start",
    "goal",
    "heading",
    "goal_heading",
    "start_row",
    "start_col",
    "start_x",
    "start_y",
    "goal_row",
    "goal_col",
    "goal_x",
    "goal_y",
];

/// Normalises a field's name for matching: trimmed, in lower case, and with `_` for each space or `-`.
pub(crate) fn field_key(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}
