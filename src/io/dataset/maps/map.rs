//! A loaded map, and the checks on the rooms that use it.

use std::sync::Arc;

use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::text::quoted;
use crate::language::room::{CellSpec, Details, PLAIN_FLOOR, SharedMap};
use crate::language::rule::tiles::Tiles;

pub(in crate::io::dataset) struct Map {
    pub(super) land: Arc<SharedMap>,
    /// The cells for a room that starts on water, where only the water is passable.
    pub(super) water: Option<Arc<SharedMap>>,
    /// The letters in the map that its format does not define. Their usual meanings, such as `E` for the end, may not
    /// apply.
    pub(super) own_letters: Vec<String>,
    /// The shade of each pixel that is both coloured and a wall. The list is empty if there is no such pixel.
    pub(super) tints: Vec<Option<u8>>,
    pub warning: Option<&'static str>,
}

impl Map {
    pub(super) fn of(cells: SharedMap) -> Self {
        Self { land: Arc::new(cells), water: None, own_letters: Vec::new(), tints: Vec::new(), warning: None }
    }

    /// Checks the room against the map, and returns its cells: the water if the room starts on water, and otherwise the
    /// land.
    pub fn for_room(&self, details: &Details, tiles: &Tiles) -> Result<Arc<SharedMap>, RoomError> {
        self.check_letters(details, tiles)?;
        self.check_tints(details)?;
        let has_start = |water: &&Arc<SharedMap>| {
            let (SharedMap::Drawing(drawing), Some(start)) = (&***water, details.poses.starts.first()) else {
                return false;
            };
            let (size, cell) = (drawing.size(), start.within(drawing.size()));
            size.contains(cell) && drawing.get(size.index(cell)) == PLAIN_FLOOR
        };
        Ok(self.water.as_ref().filter(has_start).unwrap_or(&self.land).clone())
    }

    /// Refuses a letter that the map's format does not define, unless the rule gives it a class explicitly.
    fn check_letters(&self, details: &Details, tiles: &Tiles) -> Result<(), RoomError> {
        let is_unassigned =
            |letter: &&String| tiles.memberships(letter).iter().all(|(class, _)| tiles.is_by_default(*class, letter));
        let Some(letter) = self.own_letters.iter().find(is_unassigned) else { return Ok(()) };
        let flags = format!("say `--tile floor={letter}` if it can be entered, or `--tile wall={letter}` if not");
        let error = RoomErrorKind::UnknownSymbol
            .error(format!("the map has {}, which Moving AI does not define", quoted(letter)));
        Err(error.about(letter).remedy(details.grid.caller.words(&*flags, "give it a class under `tiles`")))
    }

    /// Refuses a start or goal on a coloured pixel that became a wall. The picture's author may have marked it in
    /// colour, which the thresholds treat as a shade of grey.
    fn check_tints(&self, details: &Details) -> Result<(), RoomError> {
        let SharedMap::Drawing(drawing) = &*self.land else { return Ok(()) };
        let size = drawing.size();
        let tinted = |place: &CellSpec| {
            let cell = Some(place.within(size)).filter(|&cell| size.contains(cell))?;
            Some((cell, (*self.tints.get(size.index(cell))?)?))
        };
        for (what, places) in [("start", &details.poses.starts), ("goal", &details.poses.goals)] {
            if let Some((cell, shade)) = places.iter().find_map(tinted) {
                let message = format!(
                    "the {what} {} is a coloured pixel, and its shade of {shade} is a wall",
                    cell.shown(details.origin)
                );
                return Err(RoomErrorKind::StartOnWall
                    .error(message)
                    .remedy("paint the marks in the colour of the floor"));
            }
        }
        Ok(())
    }

    pub(super) fn bytes(&self) -> usize {
        let bytes = |map: &Arc<SharedMap>| match &**map {
            SharedMap::Drawing(drawing) => drawing.size().area(),
            SharedMap::Text(text) => text.len(),
        };
        bytes(&self.land) + self.water.as_ref().map_or(0, bytes) + size_of_val(&self.tints[..])
    }
}
