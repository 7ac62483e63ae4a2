//! The formats of a dataset, and the choice of a reader for each.

use std::path::Path;
use std::sync::Arc;

use super::bytes::extension;
use super::cut::{Cut, Cutter, FileError, Lines, Opened, Whole};
use super::dialect::Dialect;
use super::record::{MapLookup, Record};
use super::{csv, grids, json, judge, maps, micromouse, scen, sheet, yaml};
use crate::base::room_error::file_name;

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
    /// Grids with blank lines between them (.txt)
    Text,
    /// A Sokoban collection (.xsb, .sok)
    Sokoban,
    /// One room, with a cell in each CSV field
    Sheet,
    /// A Moving AI scenario (.scen)
    Scen,
    /// A maze of posts and walls (.maze)
    Micromouse,
    /// The rule's judge text (.in)
    Judge,
    /// NumPy arrays (.npy, .npz)
    Numpy,
    /// One map, with --start and --goal (.map, .png, .pgm, .bmp, a ROS map's .yaml)
    Map,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match extension(path).as_str() {
            _ if maps::is_map(path) => Self::Map,
            "csv" | "tsv" => Self::Csv,
            "yaml" | "yml" => Self::Yaml,
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::Jsonl,
            "txt" => Self::Text,
            "xsb" | "sok" => Self::Sokoban,
            "scen" => Self::Scen,
            "maze" => Self::Micromouse,
            "npy" | "npz" => Self::Numpy,
            "in" => Self::Judge,
            // The library has no option for the format, and the fuzzer must reach this one too.
            #[cfg(fuzzing)]
            "sheet" => Self::Sheet,
            _ => return None,
        })
    }

    /// Returns whether each room names its own fields, in which case a file may turn out to hold no room at all.
    pub(super) fn is_free_form(self) -> bool {
        matches!(self, Self::Yaml | Self::Json | Self::Jsonl | Self::Numpy)
    }

    /// Chooses the cutter and decoder for a file that starts with `head`. `file` is the value of the field `file`.
    pub(super) fn open(
        self,
        head: &[u8],
        at_end: bool,
        path: &Path,
        file: String,
        dialect: &Arc<Dialect>,
    ) -> Result<Opened, FileError> {
        Ok(match self {
            Self::Csv => csv::open(head, at_end, dialect, extension(path) == "tsv")?,
            Self::Yaml => yaml::open(dialect),
            Self::Json => Opened::new(json::JsonCutter::new(dialect), json::JsonDecoder),
            Self::Jsonl | Self::Numpy => Opened::new(Lines, json::JsonDecoder),
            Self::Text if Self::of(path) != Some(Self::Sokoban) => {
                grids::open(grids::Plain::new(head, dialect), head, at_end, file)
            }
            Self::Text | Self::Sokoban => grids::open(grids::Sokoban { dialect: dialect.clone() }, head, at_end, file),
            Self::Sheet => Opened::new(Whole, sheet::Sheet { dialect: dialect.clone(), file }),
            Self::Map if !dialect.options.storage.is_file(path) => {
                return Err(("a map must be a file, not a pipe".to_owned(), 0));
            }
            Self::Map => {
                let record = Record { map_is: MapLookup::Chosen, ..Record::default() }
                    .with("map", file_name(path))
                    .with("file", file);
                Opened::new(SingleRecordCutter { is_done: false }, record)
            }
            Self::Scen => scen::open(head)?,
            Self::Micromouse => Opened::new(Whole, micromouse::Maze { dialect: dialect.clone(), file }),
            Self::Judge => judge::open(head, at_end, file, dialect)?,
        })
    }
}

/// A cutter that yields one empty record and skips the rest. It serves a map, whose content is loaded separately.
struct SingleRecordCutter {
    is_done: bool,
}

impl Cutter for SingleRecordCutter {
    fn cut(&mut self, bytes: &[u8], _: bool) -> Result<Cut, FileError> {
        let was_done = std::mem::replace(&mut self.is_done, true);
        Ok(if was_done { Cut::Skip(bytes.len()) } else { Cut::Record(0..0, bytes.len()) })
    }
}
