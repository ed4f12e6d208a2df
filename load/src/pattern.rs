//! What a script looks for in a line, and what it takes from one.

/// Whether `line` starts with the words of `pattern`, in which `*` is any word. A `key=value`
/// may stand anywhere in the line, since fields may be added.
pub fn matches(pattern: &str, line: &str) -> bool {
    let fits = |wanted: &str, word: &str| match wanted.strip_suffix('*') {
        Some(start) => word.get(..start.len()).is_some_and(|word| word.eq_ignore_ascii_case(start)),
        None => word.eq_ignore_ascii_case(wanted),
    };
    let mut words = line.split(' ');
    pattern.split_whitespace().all(|wanted| {
        if wanted.contains('=') {
            line.split(' ').any(|word| fits(wanted, word))
        } else {
            words.next().is_some_and(|word| fits(wanted, word))
        }
    })
}

/// Whether `line` has the first word of `pattern`, and so may have been meant by it.
pub fn is_near(pattern: &str, line: &str) -> bool {
    matches(pattern.split_whitespace().next().unwrap_or_default(), line)
}

/// The word of `line` that `field` names: by its number from 1, as the value of `field=`, or else as
/// the word after the word `field`.
pub fn field_of<'a>(line: &'a str, field: &str) -> Option<&'a str> {
    if let Ok(number) = field.parse::<usize>() {
        return line.split(' ').nth(number.checked_sub(1)?);
    }
    let mut pairs = line.split(' ').filter_map(|word| word.split_once('='));
    let named = pairs.find(|(key, _)| key.eq_ignore_ascii_case(field)).map(|(_, value)| value);
    named.or_else(|| line.split(' ').skip_while(|word| !word.eq_ignore_ascii_case(field)).nth(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_found_by_its_key_the_word_before_it_or_its_number() {
        let fields = ["key", "register", "3", "token", "0", "9"];
        assert_eq!(
            fields.map(|field| field_of("OK REGISTER key key=5d", field)),
            [Some("5d"), Some("key"), Some("key"), None, None, None]
        );
    }

    #[test]
    fn a_pattern_is_a_start_with_fields_anywhere() {
        let line = "RESULT X line you=win game=4z";
        assert!(
            ["result", "RESULT * line", "RESULT you=win", "RES* game=*"]
                .iter()
                .all(|wanted| matches(wanted, line))
        );
        assert!(!["RES", "RESULT O", "RESULT you=loss"].iter().any(|wanted| matches(wanted, line)));
    }
}
