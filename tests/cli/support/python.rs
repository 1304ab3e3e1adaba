//! A tiny function and its test, for histories where the code itself is beside the point.

use super::{DAY, Project};

pub fn code(name: &str) -> String {
    format!(
        "def {name}(cents):\n    if cents < 0:\n        raise ValueError('negative {name}')\n    scaled = cents * 2\n    return scaled\n"
    )
}

pub fn test(name: &str) -> String {
    format!("from src.{name} import {name}\n\n\ndef test_{name}():\n    assert {name}(50) == 100\n")
}

impl Project {
    pub fn add_code(&mut self, name: &str) -> String {
        self.commit(&format!("Add {name}"), &[(&format!("src/{name}.py"), &code(name))])
    }

    pub fn add_test(&mut self, name: &str) -> String {
        self.commit(&format!("Specify {name}"), &[(&format!("tests/test_{name}.py"), &test(name))])
    }

    pub fn add_both(&mut self, name: &str) -> String {
        self.write(&format!("tests/test_{name}.py"), test(name));
        self.add_code(name)
    }

    /// A day later, a test and then its code. Returns the code's commit.
    pub fn red_green(&mut self, name: &str) -> String {
        self.wait(DAY);
        self.add_test(name);
        self.add_code(name)
    }
}
