//! The built-in rules: the files of `rules/`, embedded. They have no privilege over a user's file.

macro_rules! embed {
    ($($name:literal,)*) => {
        [$(($name, include_str!(concat!("../../../rules/", $name, ".yaml"))),)*]
    };
}

/// Each rule's name and YAML, in name order.
pub(crate) const BUILT_IN: [(&str, &str); 41] = embed![
    "blizzards",
    "break-walls",
    "costly-turns",
    "crucible",
    "cycle-on-block",
    "escape-fire",
    "flood",
    "follow-arrows",
    "four-way",
    "frozen-lake",
    "guard-patrol",
    "hill-climb",
    "islands",
    "keys-and-doors",
    "knight",
    "langtons-ant",
    "life",
    "light-beam",
    "micromouse",
    "minigrid",
    "minotaur",
    "monocycle",
    "octile",
    "portals",
    "random-walk",
    "ricochet",
    "robot-vacuum",
    "roll",
    "rush-hour",
    "sandpile",
    "shark",
    "sliding-tiles",
    "slippery-lake",
    "snake",
    "sokoban",
    "terrain",
    "turn-and-advance",
    "two-marbles",
    "wall-follower",
    "wide-robot",
    "windy-grid",
];

/// Returns the YAML of a built-in rule.
pub(crate) fn find(name: &str) -> Result<&'static str, String> {
    let found = BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, yaml)| *yaml);
    found.ok_or_else(|| {
        let near = crate::base::text::nearest(name, BUILT_IN.map(|(known, _)| known));
        let advice = near.map_or_else(
            || "`roomwalk rules` lists them, and a rule file's name holds a `/` or ends in `.yaml`".to_owned(),
            |near| format!("did you mean `{near}`?"),
        );
        format!("no built-in rule is called {}; {advice}", crate::base::text::quoted(name))
    })
}
