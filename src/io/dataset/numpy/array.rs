//! Reads one NumPy array, and writes its elements as JSON in row-major order.

use std::io::{self, BufReader, Read, Write};

use npyz::{DType, Deserialize, NpyFile, NpyHeader, Order, TypeChar};

use super::archive::Bytes;
use crate::base::budget::Limits;

/// The size limit of a header. That of an array of plain values is about a tenth of this.
const MAX_HEADER: usize = 1024;

/// A function that appends the array's next element to a JSON buffer.
pub(super) type Elements = Box<dyn FnMut(&mut Vec<u8>) -> io::Result<()> + Send>;

pub(super) struct NpyArray {
    pub shape: Vec<usize>,
    file: NpyFile<BufReader<Bytes>>,
}

impl NpyArray {
    pub fn open(bytes: Bytes) -> io::Result<Self> {
        let (mut bytes, mut header) = (BufReader::new(bytes), Vec::new());
        if bytes.by_ref().take(12).read_to_end(&mut header)? < 12 || !header.starts_with(b"\x93NUMPY") {
            return Err(io::Error::other("it is not a NumPy array"));
        }
        // `npyz` trusts a header to be short and simple, and its shape not to overflow, so those are checked here.
        let length = match header[6] {
            1 => 10 + usize::from(u16::from_le_bytes([header[8], header[9]])),
            _ => 12 + u32::from_le_bytes([header[8], header[9], header[10], header[11]]) as usize,
        };
        header.resize(length.clamp(12, MAX_HEADER), 0);
        bytes.read_exact(&mut header[12..])?;
        let count = |is_counted: fn(&u8) -> bool| header[10..].iter().filter(|byte| is_counted(byte)).count();
        if length > MAX_HEADER || count(|byte| b"([{".contains(byte)) > 2 || count(u8::is_ascii_digit) > 19 {
            return Err(io::Error::other(
                "it is an array of records, or is too large; save each field as an array of its own",
            ));
        }
        let file = NpyFile::with_header(NpyHeader::from_reader(&header[..])?, bytes);
        Ok(Self { shape: file.shape().iter().map(|&length| length as usize).collect(), file })
    }

    pub fn elements(self, limits: &Limits) -> io::Result<Elements> {
        let DType::Plain(of_type) = self.file.dtype() else {
            return Err(io::Error::other("it is an array of records"));
        };
        match (of_type.type_char(), of_type.size_field()) {
            (TypeChar::Bool, _) => self.typed(limits, |&holds: &bool, json| json.push(b'0' + u8::from(holds))),
            (TypeChar::Int, 1) => self.typed(limits, whole::<i8>),
            (TypeChar::Int, 2) => self.typed(limits, whole::<i16>),
            (TypeChar::Int, 4) => self.typed(limits, whole::<i32>),
            (TypeChar::Int, 8) => self.typed(limits, whole::<i64>),
            (TypeChar::Uint, 1) => self.typed(limits, whole::<u8>),
            (TypeChar::Uint, 2) => self.typed(limits, whole::<u16>),
            (TypeChar::Uint, 4) => self.typed(limits, whole::<u32>),
            (TypeChar::Uint, 8) => self.typed(limits, whole::<u64>),
            (TypeChar::Float, 4) => self.typed(limits, float::<f32>),
            (TypeChar::Float, 8) => self.typed(limits, float::<f64>),
            (TypeChar::UnicodeStr, ..=0xffff) => self.typed(limits, |text: &String, json| string(text, json)),
            (TypeChar::ByteStr, ..=0xffff) => {
                self.typed(limits, |bytes: &Vec<u8>, json| string(&String::from_utf8_lossy(bytes), json))
            }
            (TypeChar::Object, _) => Err(io::Error::other(
                "it holds pickled objects, which could run code and are never read; save an array of numbers or of text",
            )),
            _ => Err(io::Error::other(format!("it has the type `{of_type}`; convert it, as with `astype(float)`"))),
        }
    }

    fn typed<T>(self, limits: &Limits, write: impl Fn(&T, &mut Vec<u8>) + Send + 'static) -> io::Result<Elements>
    where
        T: Deserialize<TypeReader: Send> + Send + 'static,
    {
        let Self { shape, file } = self;
        if file.order() == Order::C {
            let mut data = file.data::<T>().map_err(io::Error::other)?;
            let ended = || Err(io::ErrorKind::UnexpectedEof.into());
            return Ok(Box::new(move |json| data.next().unwrap_or_else(ended).map(|element| write(&element, json))));
        }
        // An array in Fortran order must be loaded whole, and is then indexed through its strides.
        let bytes_each = 2 * (size_of::<T>() + file.dtype().num_bytes().unwrap_or(0));
        if file.len().saturating_mul(bytes_each as u64) > limits.memory {
            let advice = "save it with `np.ascontiguousarray`, so that it can be read a room at a time";
            return Err(io::Error::other(format!("it is in Fortran order, and past the limit on memory; {advice}")));
        }
        let (strides, all, mut place) = (file.strides().to_vec(), file.into_vec::<T>()?, 0);
        Ok(Box::new(move |json| {
            let axes = shape.iter().zip(&strides).rev();
            let (index, _) = axes.fold((0, place), |(index, rest), (length, &stride)| {
                (index + rest % length * stride as usize, rest / length)
            });
            place += 1;
            write(&all[index], json);
            Ok(())
        }))
    }
}

fn whole<T: itoa::Integer>(number: &T, json: &mut Vec<u8>) {
    json.extend(itoa::Buffer::new().format(*number).as_bytes());
}

/// Writes a float as the shortest decimal that reads back the same at its own width, so a float32's 0.1 stays 0.1.
fn float<T: Copy + Into<f64> + std::fmt::Display>(&number: &T, json: &mut Vec<u8>) {
    let written = match number.into() {
        wide if wide.is_nan() => write!(json, "null"),
        wide if wide.is_infinite() => write!(json, r#""{number}""#),
        _ => write!(json, "{number}"),
    };
    written.expect("a vector takes any bytes");
}

pub(super) fn string(text: &str, json: &mut Vec<u8>) {
    serde_json::to_writer(json, text).expect("a vector takes any bytes");
}
