//! Pairs result columns with the dataset fields that hold their expected values, and checks each row against them.

use super::ResultLayout;
use crate::base::column::Column;
use crate::base::datum::Datum;
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::base::text::{nearest, quoted, suggestion};
use crate::io::dataset::Sample;
use crate::io::results::columns::{ColumnSource, RowOptions};
use crate::io::results::expect;
use crate::io::results::row::ResultRow;
use crate::language::room::{field_key, spell};

impl ResultLayout {
    /// Adds the expectations that `--expect` names, and then one for each `expect_COLUMN` field of the dataset. If such
    /// a field names no column, that is an error where it looks like a misspelling, and otherwise a warning.
    pub(super) fn add_expectations(
        &mut self,
        options: &RowOptions,
        sample: &Sample,
        available: &[(String, ColumnSource)],
    ) -> Result<(), String> {
        let find = |column: &str| available.iter().find(|(name, _)| field_key(name) == field_key(column));
        let is_comparison = find("outcome").is_none();
        let unasked = sample
            .all()
            .iter()
            .filter(|field| options.ignore.iter().all(|ignored| field_key(ignored) != field_key(field)))
            .filter_map(|field| Some((field_key(field).strip_prefix("expect_")?.to_owned(), field.clone())));
        let unasked = unasked.filter(|(column, field)| {
            options.expect.iter().all(|asked| field_key(&asked.0) != *column && field_key(&asked.1) != field_key(field))
        });
        for (at, (column, field)) in options.expect.iter().cloned().chain(unasked).enumerate() {
            let Some((name, source)) = find(&column) else {
                let problem = format!(
                    "this run has no column {}; {}",
                    quoted(&column),
                    suggestion(&column, available.iter().map(|(name, _)| &**name))
                );
                if at < options.expect.len() {
                    return Err(format!("--expect COLUMN=FIELD: {problem}"));
                }
                let unchecked = format!("the field {} is not checked: {problem}", quoted(&field));
                if !is_comparison && nearest(&column, available.iter().map(|(name, _)| &**name)).is_some() {
                    let option = options.caller.words(format!("`--ignore {field}`"), "`ignore`".to_owned());
                    return Err(format!("{unchecked} If it is no expectation, pass it over with {option}"));
                }
                self.warnings.push(unchecked);
                continue;
            };
            let field = self.field("--expect", &field)?;
            self.want(source);
            self.expectations.push((name.clone(), source.clone(), field));
        }
        Ok(())
    }

    /// Describes each expectation that the row misses, or returns `None` if it has none to meet. A replay that has any
    /// expectation must also reach the goal, unless its outcome is one of them.
    pub fn misses(&self, row: &ResultRow) -> Option<Vec<String>> {
        let mut expected = self
            .expectations
            .iter()
            .filter_map(|(name, source, field)| Some((name, source, row.finder.text(row.record, *field)?.trim())))
            .filter(|(name, source, expected)| {
                let is_word =
                    matches!(source, ColumnSource::Answer(_, Column::Path | Column::Outcome)) || *name == "path";
                is_word || !spell::is_absent(expected)
            })
            .peekable();
        expected.peek()?;
        let (mut misses, mut must_arrive) = (Vec::new(), self.plan_field.is_some());
        for (name, source, expected) in expected {
            must_arrive &= !matches!(source, ColumnSource::Answer(_, Column::Outcome));
            let found = self.datum(source, row);
            let precision = found.number().filter(|_| self.is_approximate(source, row)).map(Decimal::precision);
            let tolerance = self.options.tolerance.max(precision.unwrap_or_default());
            if !expect::matches(&found, expected, tolerance, &self.directions[self.rule_of[row.variant]]) {
                let found = if found == Datum::Empty { "nothing".to_owned() } else { quoted(&found.to_string()) };
                misses.push(format!("{name}: expected {}, found {found}", quoted(expected)));
            }
        }
        let short = row.answers.iter().find(|answer| must_arrive && answer.outcome != Outcome::Goal);
        if let Some(answer) = short {
            misses.push(format!("outcome: expected `goal`, found `{}`", answer.outcome.name()));
        }
        Some(misses)
    }

    /// Returns whether the row has a value in the field that the `nth` `--expect` names.
    pub fn has_expectation(&self, row: &ResultRow, nth: usize) -> bool {
        row.finder.text(row.record, self.expectations[nth].2).is_some_and(|text| !spell::is_absent(text))
    }

    fn is_approximate(&self, source: &ColumnSource, row: &ResultRow) -> bool {
        match source {
            ColumnSource::Answer(rule, column) => column.is_approximate(&row.answers[*rule]),
            ColumnSource::ByRule(columns, _) => {
                columns[self.rule_of[row.variant]].is_some_and(|column| column.is_approximate(&row.answers[0]))
            }
            _ => false,
        }
    }
}
