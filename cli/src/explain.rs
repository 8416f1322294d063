//! `--explain` and `--list-rules`, from the rules' declarations.

use crate::arguments::Format;
use crate::check::Status;
use spvgate::Rule;
use std::io;

fn rules() -> impl Iterator<Item = (&'static str, &'static Rule)> {
    spvgate::topics().iter().flat_map(|topic| topic.rules.iter().map(|&rule| (topic.name, rule)))
}

/// Whether a query is the VUID or its number. A part that is a placeholder fits anything.
fn is_vuid(pattern: &str, query: &str) -> bool {
    let fits = |(part, asked): (&str, &str)| part.starts_with('{') || part.eq_ignore_ascii_case(asked);
    let number = pattern.rsplit('-').next().and_then(|number| number.parse::<u32>().ok());
    match query.parse::<u32>() {
        Ok(asked) => number == Some(asked),
        Err(_) => {
            pattern.split('-').count() == query.split('-').count() && pattern.split('-').zip(query.split('-')).all(fits)
        }
    }
}

/// Whether the VUID is one of a built-in's, whose two middle parts are its name.
fn names_built_in(query: &str) -> bool {
    query.split('-').nth(1).is_some_and(|name| spvgate::grammar::Kind::BuiltIn.value_of(name).is_some())
}

fn description((topic, rule): (&str, &Rule)) -> String {
    let mut text = format!("{}\n\n    {}\n\n    Topic: {topic}\n", rule.name(), rule.message());
    if let Some(vuid) = rule.vuid() {
        text += &format!("    VUID: {vuid}\n");
        if !vuid.contains('{') {
            text += &format!("    See: https://registry.khronos.org/vulkan/specs/latest/html/vkspec.html#{vuid}\n");
        }
    }
    if let Some(clause) = rule.clause() {
        text += &format!("    Stricter than spirv-val, by {clause}. --like-spirv-val turns it off.\n");
    }
    text
}

pub fn explain(query: &str) -> io::Result<Status> {
    let query = query.trim_matches(['[', ']', ' ']);
    let by_vuid = |templates: bool| {
        rules().filter(move |(_, rule)| {
            rule.vuid().is_some_and(|vuid| vuid.contains('{') == templates && is_vuid(vuid, query))
        })
    };
    let by_name = rules().filter(|(_, rule)| {
        [rule.name(), &format!("{:#010x}", rule.code())].iter().any(|name| name.eq_ignore_ascii_case(query))
    });
    let mut found: Vec<String> = by_name.chain(by_vuid(false)).map(description).collect();
    if found.is_empty() && names_built_in(query) {
        found.extend(by_vuid(true).map(description));
    }
    if found.is_empty() {
        let names = rules().map(|(_, rule)| rule.name());
        let near: Vec<&str> =
            names.filter(|name| name.to_lowercase().contains(&query.to_lowercase())).take(5).collect();
        let advice = if near.is_empty() { "see --list-rules".into() } else { format!("try {}", near.join(", ")) };
        return Err(io::Error::other(format!("no rule has the name or VUID `{query}`: {advice}")));
    }
    crate::print(io::stdout(), &found.join("\n")).map(|()| Status::Admitted)
}

pub fn list(format: Format) -> io::Result<Status> {
    let width = rules().map(|(_, rule)| rule.name().len()).max().unwrap_or_default();
    let line = |(topic, rule): (&str, &Rule)| match format {
        Format::Text => {
            let vuid = rule.vuid().map_or_default(|vuid| format!("[{vuid}] "));
            let stricter = if rule.is_stricter() { " (stricter than spirv-val)" } else { "" };
            format!("{:width$}  {vuid}{}{stricter}\n", rule.name(), rule.message())
        }
        Format::Json => {
            let (name, vuid, message, stricter) = (rule.name(), rule.vuid(), rule.message(), rule.is_stricter());
            format!(
                "{}\n",
                serde_json::json!({ "rule": name, "topic": topic, "vuid": vuid, "message": message, "stricter": stricter })
            )
        }
    };
    crate::print(io::stdout(), &rules().map(line).collect::<String>()).map(|()| Status::Admitted)
}
