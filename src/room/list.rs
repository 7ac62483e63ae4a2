//! Lists as JSON, Python or NumPy prints them into one field.

use std::borrow::Cow;

#[derive(Debug, PartialEq)]
pub(crate) enum Item<'a> {
    Text(Cow<'a, str>),
    List(Vec<Cow<'a, str>>),
}

/// The items of a list of texts or of such lists; `None` if `text` is no such list.
pub(crate) fn parse(text: &str) -> Option<Vec<Item<'_>>> {
    let mut rest = text.trim();
    let items = list(&mut rest, |rest| {
        if rest.starts_with(['[', '(']) { list(rest, scalar).map(Item::List) } else { scalar(rest).map(Item::Text) }
    })?;
    rest.is_empty().then_some(items)
}

fn list<'a, T>(rest: &mut &'a str, item: impl Fn(&mut &'a str) -> Option<T>) -> Option<Vec<T>> {
    *rest = rest.strip_prefix(['[', '('])?;
    let mut items = Vec::new();
    loop {
        *rest = rest.trim_start();
        if let Some(after) = rest.strip_prefix([']', ')']) {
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
        let end = rest.find(|next: char| next.is_whitespace() || ",[]()".contains(next)).filter(|&end| end > 0)?;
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
        let rows = Some(vec![Item::List(vec!["0".into(), "1".into()]), Item::List(vec!["1".into(), "0".into()])]);
        for text in ["[[0,1],[1,0]]", "[('0', '1'), ('1', '0'),]", "[[0 1]\n [1 0]]"] {
            assert_eq!(parse(text), rows, "{text}");
        }
        assert_eq!(parse(r#"['.\\', "\u2588"]"#), Some(vec![Item::Text(".\\".into()), Item::Text("█".into())]));
        assert_eq!(parse("[]..[]"), None);
    }
}
