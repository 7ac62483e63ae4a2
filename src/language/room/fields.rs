//! The names of a room's fields.

/// The fields of a room, which no param may be named like.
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

/// A field's name as it is matched: no outer spaces, lower case, `_` for a space or `-`.
pub(crate) fn field_key(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}
