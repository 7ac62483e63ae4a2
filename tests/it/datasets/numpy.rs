//! NumPy's files. `tests/inputs/stack.npz` was saved by `np.savez_compressed`.

use super::{answers, assert_fails, run};
use crate::support::repository;

pub fn npy(descr: &str, is_fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {is_fortran}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

const CORNERS: [&str; 4] = ["--start", "top-left", "--goal", "top-right"];

#[test]
fn an_array_is_a_room_or_a_stack_of_them() {
    let cells = [0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1];
    let floats: Vec<_> = cells.iter().flat_map(|&cell| f32::from(cell).to_be_bytes()).collect();
    for (file, expected) in [
        (npy("|u1", "False", "2, 3", &cells[..6]), "1=4"),
        (npy("|b1", "False", "2, 2, 3", &cells), "1=4 2=2"),
        (npy(">f4", "False", "2, 1, 2, 3", &floats), "1=4 2=2"),
        (npy("|i1", "True", "2, 3", &[0, 0, 1, 0, 0, 0]), "1=4"),
        (npy("|S1", "False", "2, 3", b".#...."), "1=4"),
    ] {
        assert_eq!(answers(&run("r.npy", file, &CORNERS)), expected);
    }
}

#[test]
fn a_bad_array_is_refused() {
    for (file, message) in [
        (npy("|O", "False", "2, 3", b"\x80\x04"), "pickled"),
        (npy("|u1", "False", "6,", &[0; 6]), "two axes"),
        (npy("|u1", "False", "2, 2, 3", &[0; 7]), "cut short"),
        (npy("|u1", "False", "99999999999, 99999999999, 3", &[]), "too large"),
        (npy("|u1", "False", "999999999, 0, 3", &[]), "two axes"),
        (npy("|u1", "True", "99999, 999, 999", &[]), "Fortran"),
        (b"S.G\n".to_vec(), "not a NumPy array"),
    ] {
        assert_fails(&run("r.npy", file, &CORNERS), 2, message);
    }
}

#[test]
fn the_arrays_of_an_archive_are_fields() {
    let mut archive = std::fs::read(repository("tests/inputs/stack.npz")).unwrap();
    let options = ["--column", "grid=mazes", "--expect", "steps=length"];
    run("r.npz", &archive, &options).assert_column("matches", &["true", "true"]);
    assert_fails(&run("r.npz", &archive, &["--column", "grid=none"]), 2, "`mazes`");
    let checksum = archive.windows(4).position(|four| four == b"PK\x01\x02").unwrap() + 16;
    archive[checksum] ^= 1;
    assert_fails(&run("r.npz", &archive, &options), 2, "damaged");
}
