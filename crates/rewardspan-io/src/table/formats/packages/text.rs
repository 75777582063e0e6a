//! From the bytes of a package's text to its letters.
//!
//! One file may mix encodings, as when an old label survives in a newer file. So bytes that are no
//! letter are only marked here, and refused where the text is used.

use std::borrow::Cow;

use encoding_rs::{Encoding, WINDOWS_1252};

/// An encoding with a letter for every byte. A library that refuses a whole file for one stray byte
/// is told to read this, and [`transcode`] gets the bytes back.
pub(super) static EVERY_BYTE: &Encoding = WINDOWS_1252;

/// The text of `bytes`, with U+FFFD for those that are no letter.
///
/// SPSS and SAS cut a string at its column's width, even within a letter. The bytes that are left
/// of such a letter are written out as R does, like `<c3>`, so that distinct names stay distinct.
pub(super) fn decode<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> Cow<'a, str> {
    let (text, has_errors) = encoding.decode_without_bom_handling(bytes);
    if !has_errors {
        return text;
    }
    let mut whole = String::with_capacity(text.len() + 8);
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let (_, read, has_errors) = decoder.decode_to_string(bytes, &mut whole, false);
    if has_errors || read < bytes.len() {
        return text;
    }
    let cut = bytes.iter().skip(encoding.encode(&whole).0.len());
    whole.extend(cut.map(|byte| format!("<{byte:02x}>")));
    whole.into()
}

/// Text that was read as [`EVERY_BYTE`], in its own `encoding`.
pub(super) fn transcode<'a>(
    text: impl Into<Cow<'a, str>>,
    encoding: &'static Encoding,
) -> Cow<'a, str> {
    let text = text.into();
    if text.is_ascii() {
        return text;
    }
    decode(&EVERY_BYTE.encode(&text).0, encoding)
        .into_owned()
        .into()
}

/// Text without the spaces or zeros that fill its field.
pub(super) fn unpadded(bytes: &[u8]) -> &[u8] {
    let last = bytes.iter().rposition(|byte| !matches!(byte, b' ' | 0));
    &bytes[..last.map_or(0, |last| last + 1)]
}
