//! Parses lists as JSON, Python, NumPy or C prints them.

use std::borrow::Cow;

#[derive(Debug, PartialEq)]
pub(crate) enum ListItem<'a> {
    Text(Cow<'a, str>),
    List(Vec<Cow<'a, str>>),
}

const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];

/// Parses a list whose items are texts or lists of texts, or returns `None` if `text` is not one. Two or more lists or
/// quoted texts need no brackets around them.
pub(crate) fn parse(text: &str) -> Option<Vec<ListItem<'_>>> {
    let text = text.trim().trim_end_matches([';', ',']);
    let mut rest = text;
    if let Some(items) = list(&mut rest, item).filter(|_| rest.is_empty()) {
        return Some(items);
    }
    let mut rest = text;
    let mut items = Vec::new();
    while !rest.is_empty() {
        rest.strip_prefix(OPENING).or(rest.strip_prefix(['"', '\'']))?;
        items.push(item(&mut rest)?);
        rest =
            rest.strip_prefix(|next: char| next.is_whitespace() || next == ',').or(rest.is_empty().then_some(rest))?;
        rest = rest.trim_start();
    }
    Some(items).filter(|items| items.len() > 1)
}

fn item<'a>(rest: &mut &'a str) -> Option<ListItem<'a>> {
    if rest.starts_with(OPENING) { list(rest, scalar).map(ListItem::List) } else { scalar(rest).map(ListItem::Text) }
}

fn list<'a, T>(rest: &mut &'a str, item: impl Fn(&mut &'a str) -> Option<T>) -> Option<Vec<T>> {
    *rest = rest.strip_prefix(OPENING)?;
    let mut items = Vec::new();
    loop {
        *rest = rest.trim_start();
        if let Some(after) = rest.strip_prefix(CLOSING) {
            *rest = after;
            return Some(items);
        }
        items.push(item(rest)?);
        *rest = rest.trim_start();
        *rest = rest.strip_prefix(',').unwrap_or(rest);
    }
}

fn scalar<'a>(rest: &mut &'a str) -> Option<Cow<'a, str>> {
    let quote = rest.chars().next()?;
    if quote != '"' && quote != '\'' {
        let end = rest.find(|next: char| next.is_whitespace() || ",[](){}".contains(next)).filter(|&end| end > 0)?;
        let (bare, after) = rest.split_at(end);
        *rest = after;
        return Some(Cow::Borrowed(bare));
    }
    let body = &rest[1..];
    let mut end = 0;
    loop {
        end += memchr::memchr2(quote as u8, b'\\', body.as_bytes().get(end..)?)?;
        if body.as_bytes()[end] != b'\\' {
            break;
        }
        end += 2;
    }
    *rest = &body[end + 1..];
    let body = &body[..end];
    if !body.contains('\\') {
        return Some(Cow::Borrowed(body));
    }
    let as_json = if quote == '"' { body.to_owned() } else { body.replace('"', "\\\"").replace("\\'", "'") };
    serde_json::from_str(&format!("\"{as_json}\"")).ok().map(Cow::Owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_python_and_numpy_agree() {
        let rows =
            Some(vec![ListItem::List(vec!["0".into(), "1".into()]), ListItem::List(vec!["1".into(), "0".into()])]);
        for text in [
            "[[0,1],[1,0]]",
            "[('0', '1'), ('1', '0'),]",
            "[[0 1]\n [1 0]]",
            "{{0, 1}, {1, 0}};",
            "[0,1]\n[1,0]",
            "{0,1},\n{1,0},",
        ] {
            assert_eq!(parse(text), rows, "{text}");
        }
        assert_eq!(parse(r#"['.\\', "\u2588"]"#), Some(vec![ListItem::Text(".\\".into()), ListItem::Text("█".into())]));
        assert_eq!(parse("[]..[]"), None);
    }
}
