//! The examples in the README and the manual are real.

use crate::support::Project;

fn blocks<'a>(page: &'a str, kind: &str) -> Vec<&'a str> {
    page.split(&format!("```{kind}\n")).skip(1).filter_map(|rest| rest.split("```").next()).collect()
}

#[test]
fn the_readme_shows_real_output() {
    let (command, shown) = blocks(include_str!("../../README.md"), "console")[0].split_once('\n').unwrap();
    let shop = Project::sample("shop");
    std::fs::rename(&shop.path, shop.outside().join("shop")).unwrap();
    std::fs::create_dir(&shop.path).unwrap();
    let command = command.replace("sample-repos/built", "..");
    assert_eq!(shop.run(&command.split(' ').skip(2).collect::<Vec<_>>()).stdout, shown);
}

#[test]
fn the_configuration_example_is_valid() {
    let shop = Project::sample("shop");
    shop.write("testfirst.toml", blocks(include_str!("../../docs/configuration.md"), "toml")[0]);
    shop.run(&["--all", "--group", "area"]).shows(0, &["test-first policy", "money"]);
}

#[test]
fn the_commands_run_on_the_shop() {
    let (shop, pump) = (Project::sample("shop"), Project::sample("pump"));
    for page in [
        include_str!("../../docs/method.md"),
        include_str!("../../docs/configuration.md"),
        include_str!("../../docs/reports.md"),
        include_str!("../../docs/gate.md"),
        include_str!("../../docs/rollout.md"),
        include_str!("../../docs/queries.md"),
    ] {
        let lines = blocks(page, "sh").into_iter().flat_map(str::lines);
        let commands: Vec<&str> = lines.filter_map(|line| line.strip_prefix("testfirst ")).collect();
        assert!(!commands.is_empty());
        for command in commands {
            let words = shlex::split(command).unwrap();
            let args = words.iter().take_while(|word| *word != ">");
            let args: Vec<&str> =
                args.map(|word| if word == "../pump" { pump.path.to_str().unwrap() } else { word }).collect();
            assert_eq!(shop.run(&args).stderr, "", "{command}");
        }
    }
}
