//! Reads the scenarios of a `.feature` file, with the tags that each inherits.

use super::model::Test;

/// In English, German, French, Spanish, Portuguese and Dutch.
const FEATURES: &str = "feature|ability|business need|funktionalität|funktion|fonctionnalité|característica|funcionalidade|functionaliteit";
const RULES: &str = "rule|regel|règle|regla|regra";
const BACKGROUNDS: &str = "background|grundlage|hintergrund|contexte|antecedentes|contexto|achtergrond";
const SCENARIOS: &str = "scenario|example|scenario outline|scenario template|szenario|beispiel|szenariogrundriss|scénario|exemple|\
plan du scénario|escenario|ejemplo|esquema del escenario|cenário|exemplo|esquema do cenário|voorbeeld|abstract scenario";
const EXAMPLES: &str = "examples|scenarios|beispiele|exemples|ejemplos|exemplos|voorbeelden";
/// The tags that runners and teams use to leave a scenario out.
const SKIPS: [&str; 6] = ["@ignore", "@skip", "@wip", "@pending", "@disabled", "@manual"];

pub fn is_feature(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("feature"))
}

/// Each scenario, with the text in which it may name a requirement: tags, titles and the comments above.
pub fn scenarios(path: &str, text: &str) -> Vec<(Test, String)> {
    let mut found: Vec<(Test, String)> = Vec::new();
    // The title and the text of the feature, and then of the rule.
    let mut groups: Vec<(&str, String)> = Vec::new();
    let (mut above, mut in_scenario, mut fence) = (String::new(), false, None);
    for (line, text) in (1..).zip(text.lines().map(str::trim)) {
        let (keyword, title) = text
            .split_once(':')
            .map_or((String::new(), ""), |(it, title)| (it.trim().to_lowercase(), title.trim()));
        let is = |keywords: &str| keywords.split('|').any(|known| known == keyword);
        let mark = ["\"\"\"", "```"].into_iter().find(|mark| text.starts_with(mark));
        if fence.is_some() || mark.is_some() {
            fence = if fence == mark { None } else { fence.or(mark) };
            continue;
        } else if text.is_empty() || text.starts_with(['@', '#']) {
            above += &format!("{text}\n");
            continue;
        }
        let own = std::mem::take(&mut above) + title;
        if is(FEATURES) || is(RULES) {
            groups.truncate(usize::from(is(RULES)));
            groups.push((title, own));
            in_scenario = false;
        } else if is(SCENARIOS) {
            let names: Vec<&str> = groups.iter().map(|(title, _)| *title).chain([title]).collect();
            let tags = groups.iter().fold(own, |tags, (_, inherited)| format!("{tags}\n{inherited}"));
            let tagged = tags.lines().filter(|line| line.starts_with('@')).flat_map(str::split_whitespace);
            let skipped = tagged.map(str::to_lowercase).any(|tag| SKIPS.contains(&&*tag));
            found.push((
                Test { name: names.join(" > "), path: path.into(), line, skipped, is_empty: true },
                tags,
            ));
            in_scenario = true;
        } else if is(BACKGROUNDS) {
            in_scenario = false;
        } else if let Some((test, tags)) = found.last_mut().filter(|_| in_scenario) {
            if is(EXAMPLES) { *tags += &format!("\n{own}") } else { test.is_empty = false }
        }
    }
    found
}
