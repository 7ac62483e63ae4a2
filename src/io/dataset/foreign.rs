//! Recognizes files in unsupported formats, so that an error can say what the file is and how to convert it.

use crate::base::caller::Caller;
use crate::language::room::field_key;

const TABLE: &str = "this is a Parquet, Arrow or HDF5 table. In Python, read it with pandas or polars and give the frame \
                     to `roomwalk.evaluate`; or write it out as CSV or JSON Lines, as DuckDB can";

pub(super) fn by_extension(extension: &str, caller: Caller) -> Option<&'static str> {
    Some(match extension {
        "xlsx" | "xls" | "ods" => "this is a spreadsheet; save it as CSV",
        "jpg" | "jpeg" | "gif" | "tif" | "tiff" | "webp" => "this is an image; to use it as a map, save it as PNG or PGM",
        "parquet" | "pq" | "arrow" | "feather" | "h5" | "hdf5" => TABLE,
        "pkl" | "pickle" | "pt" => "this is a pickle, which could run code and is never read; save the rooms with `numpy.savez`",
        "tmx" | "tmj" => caller.words(
            "this is a map of the Tiled editor; export it as JSON, with a name that ends in .json",
            "this is a map of the Tiled editor; give the `data` of a layer as a room's `grid`, with its `rows` and `cols`",
        ),
        _ => return None,
    })
}

/// Returns advice if a file that is being read as text starts like a known binary format.
pub(super) fn by_content(head: &[u8]) -> Option<String> {
    let is_text =
        std::str::from_utf8(head).map_or_else(|error| error.error_len().is_none(), |text| !text.contains('\0'));
    match image::guess_format(head) {
        _ if is_text => None,
        _ if head.starts_with(b"PAR1") || head.starts_with(b"ARROW1") => Some(TABLE.to_owned()),
        _ if head.starts_with(b"\x93NUMPY") => {
            Some("this is a NumPy array; give it as a dataset whose name ends in .npy".to_owned())
        }
        Ok(format) => Some(format!(
            "this is a {} image, not text; to use it as a map, save it as PNG or PGM, with a name that ends in .png or .pgm",
            format!("{format:?}").to_uppercase()
        )),
        Err(_) => None,
    }
}

/// Returns advice if the field names are those of a Tiled map or of a maze given by the sides of its cells.
pub(super) fn by_names(names: &[String], caller: Caller) -> Option<&'static str> {
    let has_all = |wanted: &[&str]| wanted.iter().all(|wanted| names.iter().any(|name| field_key(name) == *wanted));
    if has_all(&["layers", "tilewidth"]) {
        return Some(caller.words(
            "this is a map of the Tiled editor. `--column grid=layers.0.data --column rows=height --column cols=width` \
             reads its first layer, if that is saved in the CSV layer format. A cell is then the number of its tile, or 0",
            by_extension("tmj", caller)?,
        ));
    }
    let sides = [["n", "e", "s", "w"], ["north", "east", "south", "west"], ["top", "right", "bottom", "left"]];
    sides.iter().any(|sides| has_all(sides)).then_some(
        "this looks like a table of the open sides of each cell. A room has no walls between cells, so draw the maze with \
         posts, `---` and `|`, in a file whose name ends in .maze",
    )
}
