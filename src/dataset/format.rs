//! The formats of a dataset, and which reader each gets.

use std::path::Path;

use super::cut::{Broken, Lines, Opened, Whole};
use super::dialect::Dialect;
use super::{csv, json, judge, micromouse, scen, sheet, text, yaml};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Format {
    /// A header, then one room a row (.csv, .tsv)
    #[cfg_attr(feature = "cli", value(alias = "tsv"))]
    Csv,
    /// A list of rooms (.yaml, .yml)
    Yaml,
    /// A list of rooms (.json)
    Json,
    /// One room a line (.jsonl, .ndjson)
    Jsonl,
    /// Grids with blank lines between them (.txt, .xsb, .sok)
    Text,
    /// One room, with a cell in each CSV field
    Sheet,
    /// A Moving AI scenario (.scen)
    Scen,
    /// A maze of posts and walls (.maze)
    Micromouse,
    /// The rule's judge text (.in)
    Judge,
}

/// In lower case, and looking past `.gz`.
pub(super) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

impl Format {
    pub(super) fn of(path: &Path) -> Option<Self> {
        Some(match extension(path).as_str() {
            "csv" | "tsv" => Self::Csv,
            "yaml" | "yml" => Self::Yaml,
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::Jsonl,
            "txt" | "xsb" | "sok" => Self::Text,
            "scen" => Self::Scen,
            "maze" => Self::Micromouse,
            "in" => Self::Judge,
            _ => return None,
        })
    }

    /// Whether each room names its own fields, so that a file may turn out to hold no room at all.
    pub(super) fn is_free_form(self) -> bool {
        matches!(self, Self::Yaml | Self::Json | Self::Jsonl)
    }

    pub(super) fn open(self, head: &[u8], at_end: bool, path: &Path, dialect: &Dialect) -> Result<Opened, Broken> {
        let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let [floor, wall, start, goal] = dialect.symbols;
        Ok(match self {
            Self::Csv => csv::open(head, dialect, extension(path) == "tsv")?,
            Self::Yaml => yaml::open(head, at_end, dialect)?,
            Self::Json => Opened::new(json::Values::new(dialect, false), json::Objects),
            Self::Jsonl => Opened::new(Lines, json::Objects),
            Self::Text => {
                let is_sokoban = matches!(extension(path).as_str(), "xsb" | "sok");
                let grids = text::Grids { is_sokoban, wall, file, caller: dialect.caller };
                Opened::new(grids.clone(), grids)
            }
            Self::Sheet => Opened::new(Whole, sheet::Sheet { not_floor: [wall, start, goal], file }),
            Self::Scen => scen::open(head)?,
            Self::Micromouse => Opened::new(Whole, micromouse::Maze { wall, floor, start, goal, file }),
            Self::Judge => {
                let (parts, origin) = dialect
                    .judge
                    .clone()
                    .ok_or_else(|| ("the rule has no `judge` key to say what this text holds".to_owned(), 0))?;
                let tokens = judge::Tokens { parts, origin, file, is_lost: false };
                Opened::new(tokens.clone(), tokens)
            }
        })
    }
}
