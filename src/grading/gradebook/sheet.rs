//! A CSV file whose cells can be replaced while every other byte stays as it is.

use std::ops::Range;

use anyhow::{bail, ensure};
use csv_core::ReadFieldResult;
use encoding_rs::{Encoding, UTF_8, UTF_16BE};

/// The cells of a file, with their places in it.
pub struct Sheet {
    /// The file without its byte-order mark. UTF-16 is held as UTF-8, and any other encoding as it is.
    bytes: Vec<u8>,
    /// The encoding that the byte-order mark names.
    marked: Option<&'static Encoding>,
    pub separator: u8,
    pub rows: Vec<Vec<SheetCell>>,
}

/// One cell of a sheet.
pub struct SheetCell {
    /// Without quotes or outer spaces. It serves only for comparing, so a byte that is not UTF-8 is replaced.
    pub text: String,
    /// Where it is written, with its quotes.
    place: Range<usize>,
}

impl Sheet {
    /// Splits a file at this separator.
    pub fn new(file: &[u8], separator: u8) -> anyhow::Result<Sheet> {
        let (marked, bytes) = match Encoding::for_bom(file) {
            Some((encoding, length)) if encoding == UTF_8 => {
                (Some(encoding), file[length..].to_vec())
            }
            Some((encoding, length)) => {
                let text =
                    encoding.decode_without_bom_handling_and_without_replacement(&file[length..]);
                let Some(text) = text else {
                    bail!(
                        "the file is not valid {} text. Download the gradebook again, as CSV",
                        encoding.name()
                    )
                };
                (Some(encoding), text.into_owned().into())
            }
            None => (None, file.to_vec()),
        };
        ensure!(
            !bytes.contains(&0),
            "the file is not a CSV file. Download the gradebook again, as CSV"
        );
        Ok(Sheet { rows: split(&bytes, separator), bytes, marked, separator })
    }

    /// The file with a new text in `column` of these rows, which are in order.
    pub fn with_cells(&self, column: usize, texts: &[(usize, String)]) -> Vec<u8> {
        let (mut bytes, mut done) = (Vec::new(), 0);
        for (row, text) in texts {
            let cells = &self.rows[*row];
            let end = cells.last().map_or(done, |last| last.place.end);
            let place = cells.get(column).map_or(end..end, |cell| cell.place.clone());
            bytes.extend(&self.bytes[done..place.start]);
            // A spreadsheet may have dropped the empty cells at the end of a row.
            bytes.extend(vec![self.separator; (column + 1).saturating_sub(cells.len())]);
            let quote = if self.bytes[place.clone()].starts_with(b"\"") { "\"" } else { "" };
            bytes.extend(format!("{quote}{text}{quote}").bytes());
            done = place.end;
        }
        bytes.extend(&self.bytes[done..]);

        match self.marked {
            None => bytes,
            Some(encoding) if encoding == UTF_8 => ["\u{feff}".as_bytes(), &bytes].concat(),
            Some(encoding) => {
                let order = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
                format!("\u{feff}{}", String::from_utf8_lossy(&bytes))
                    .encode_utf16()
                    .flat_map(order)
                    .collect()
            }
        }
    }
}

fn split(bytes: &[u8], separator: u8) -> Vec<Vec<SheetCell>> {
    let mut reader = csv_core::ReaderBuilder::new().delimiter(separator).build();
    let (mut rows, mut row, mut text) = (Vec::new(), Vec::new(), vec![0; bytes.len() + 1]);
    let (mut start, mut read, mut written) = (0, 0, 0);
    loop {
        let (result, taken, given) = reader.read_field(&bytes[read..], &mut text[written..]);
        (read, written) = (read + taken, written + given);
        let is_last = match result {
            ReadFieldResult::InputEmpty => continue,
            ReadFieldResult::Field { record_end } => record_end,
            ReadFieldResult::OutputFull | ReadFieldResult::End => return rows,
        };
        // The reader has also taken the separator or line end after the cell, and any line ends before a row.
        let end = read - usize::from(taken > 0);
        while row.is_empty() && start < end && b"\r\n".contains(&bytes[start]) {
            start += 1;
        }
        let cell = String::from_utf8_lossy(&text[..written]);
        row.push(SheetCell { text: cell.trim().trim_matches('"').into(), place: start..end });
        (start, written) = (read, 0);
        if is_last {
            rows.push(std::mem::take(&mut row));
        }
    }
}
