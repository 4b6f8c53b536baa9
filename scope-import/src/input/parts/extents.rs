//! Columns that lie in a file in pieces, read as if they lay in one.

use std::io;

use super::file::Handle;

/// Pieces of a file, laid end to end. With none, it stands for the file as it is.
#[derive(Debug, Default)]
pub(crate) struct Extents {
    pieces: Vec<Piece>,
}

#[derive(Debug)]
struct Piece {
    /// Where it ends among the pieces,
    end: u64,
    /// and in the file.
    end_in_file: u64,
}

impl Extents {
    /// How many bytes it has.
    pub(crate) fn length(&self) -> u64 {
        self.pieces.last().map_or(0, |piece| piece.end)
    }

    /// Appends the `length` bytes that the file has from `offset` on.
    pub(crate) fn push(&mut self, offset: u64, length: u64) {
        let (end, end_in_file) = (self.length() + length, offset + length);
        self.pieces.pop_if(|last| last.end_in_file == offset);
        self.pieces.push(Piece { end, end_in_file });
    }

    pub(crate) fn read_at(
        &self,
        file: &Handle,
        mut at: u64,
        mut bytes: &mut [u8],
    ) -> io::Result<()> {
        if self.pieces.is_empty() {
            return file.read_at(at, bytes);
        }
        let mut later = self.pieces[self.pieces.partition_point(|it| it.end <= at)..].iter();
        while !bytes.is_empty() {
            let piece = later.next().ok_or(io::ErrorKind::UnexpectedEof)?;
            let rest = piece.end - at;
            let here;
            (here, bytes) = bytes.split_at_mut(rest.min(bytes.len() as u64) as usize);
            file.read_at(piece.end_in_file - rest, here)?;
            at = piece.end;
        }
        Ok(())
    }
}
