//! Gets a module out of a file, or says what the file holds in its place.

use spvgate::MAX_MODULE_BYTES;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub const MAGIC: u32 = 0x0723_0203;

pub const DAMAGED_AS_TEXT: &str =
    "git, an editor or a shell has treated it as text: rebuild it, and add `*.spv binary` to .gitattributes";

/// Why a file is no module, and what to do about it.
pub struct NotAModule {
    pub cause: String,
    pub help: &'static str,
}

/// Reads no further than it takes to see that the file is over the core's limit.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let limit = MAX_MODULE_BYTES as u64 + 1;
    // Most modules fit, which saves asking for the file's size.
    let mut bytes = Vec::with_capacity(64 << 10);
    match crate::paths::is_stdin(path) {
        true => io::stdin().take(limit).read_to_end(&mut bytes)?,
        false => File::open(path)?.take(limit).read_to_end(&mut bytes)?,
    };
    Ok(bytes)
}

fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
}

/// The module that a file holds or spells out in hex. Other binary data is left for the core to refuse.
pub fn module(bytes: Vec<u8>) -> Result<Vec<u8>, NotAModule> {
    if has_magic(&bytes) || bytes.len() > MAX_MODULE_BYTES {
        return Ok(bytes);
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let (cause, help) = if bytes.is_empty() {
        ("the file is empty", "the step that writes it may have failed")
    } else if has_magic(text.as_bytes()) {
        ("the module has been re-encoded as Unicode text", DAMAGED_AS_TEXT)
    } else if text
        .contains(|letter: char| letter.is_ascii_control() && !letter.is_ascii_whitespace() && letter != '\x1a')
    {
        return Ok(bytes);
    } else if let Some(module) = hex_dump(&text) {
        return module;
    } else {
        kind_of_text(&text)
    };
    Err(NotAModule { cause: cause.into(), help })
}

fn kind_of_text(text: &str) -> (&'static str, &'static str) {
    let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    if text.starts_with("version https://git-lfs") {
        ("the file is a Git LFS pointer, not the module itself", "fetch the module with `git lfs pull`")
    } else if has(&["; SPIR-V", "OpCapability ", "OpMemoryModel "]) {
        ("the file is SPIR-V assembly, not a binary module", "assemble it with `spirv-as`")
    } else if has(&[
        "#version",
        "main(",
        "SV_",
        "[numthreads",
        "[shader(",
        "@vertex",
        "@fragment",
        "@compute",
        "kernel void",
    ]) {
        ("the file is shader source, not a SPIR-V module", "compile it first, with glslang, dxc, slangc or naga")
    } else {
        ("the file is text, not a SPIR-V module", "a module, or a hex dump of one, starts with the word 0x07230203")
    }
}

/// Appends the bytes of one token. After a prefix it is one number, a byte or a word; without one, pairs of digits.
fn hex_token(token: &str, width: usize, bytes: &mut Vec<u8>) -> Option<()> {
    let number = |digits: &str| {
        digits.bytes().all(|digit| digit.is_ascii_hexdigit()).then(|| u32::from_str_radix(digits, 16).ok())?
    };
    if let Some(digits) = prefixed_digits(token) {
        let word = number(digits).filter(|&value| width == 4 || value <= 0xff)?;
        bytes.extend(&word.to_be_bytes()[4 - width..]);
    } else {
        for start in (0..token.len()).step_by(2) {
            bytes.push(number(token.get(start..start + 2)?)? as u8);
        }
    }
    Some(())
}

fn prefixed_digits(token: &str) -> Option<&str> {
    Some(token.trim_prefix('0').strip_prefix(['x', 'X'])?.trim_end_matches(['u', 'U']))
}

/// The bytes of a hex dump, bare or as a C array, if the text starts as one. Words come out big-endian.
fn hex_dump(text: &str) -> Option<Result<Vec<u8>, NotAModule>> {
    let lines = || text.split_terminator('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let code = || (1..).zip(lines().map(|line| line.split("//").next().unwrap_or(line)));
    let opening = code().find(|(_, line)| line.contains('{')).map_or(0, |(number, _)| number);
    let mut tokens = code().skip_while(|&(number, _)| number < opening).flat_map(|(number, line)| {
        let line = line.split_once('{').filter(|_| number == opening).map_or(line, |(_, inside)| inside);
        let tokens = line.split(|letter: char| letter.is_whitespace() || ",\\\x1a".contains(letter));
        tokens.flat_map(|token| token.split_inclusive('}')).map(move |token| (number, token))
    });
    let mut bytes = Vec::new();
    let mut width = None;
    let mut fault = None;
    while let Some((line, token)) = tokens.next() {
        let digits = token.trim_end_matches('}');
        let width =
            *width.get_or_insert(if prefixed_digits(digits).is_some_and(|digits| digits.len() > 2) { 4 } else { 1 });
        if hex_token(digits, width, &mut bytes).is_none() {
            let shown: String = digits.chars().take(20).flat_map(char::escape_debug).collect();
            fault = Some(format!("line {line} of the hex dump has `{shown}`, which is no hexadecimal byte or word"));
            break;
        }
        if digits != token {
            let another = tokens.find(|(_, token)| token.contains('{'));
            fault = another.map(|(line, _)| format!("line {line} of the hex dump starts a second array"));
            break;
        }
    }
    let help = "a hex dump holds one module, as bytes or as words, with no offsets";
    has_magic(&bytes).then(|| fault.map_or(Ok(bytes), |cause| Err(NotAModule { cause, help })))
}
