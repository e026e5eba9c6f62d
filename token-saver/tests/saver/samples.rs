//! An output of each kind, of any length, with one thing in it that the task needs. The benchmarks use them too.

use serde_json::json;
use skill_core::{Compressed, Compressor, Output, ToolCall};
use token_saver::ContentCompressor;

pub(crate) struct Sample {
    pub strategy: &'static str,
    pub command: &'static str,
    pub task: &'static str,
    /// The item with this number.
    item: fn(usize) -> String,
    /// What comes before the items, amid them and after them.
    frame: [&'static str; 3],
    /// What must be kept.
    #[allow(dead_code, reason = "the benchmarks do not check")]
    pub facts: &'static [&'static str],
}

impl Sample {
    /// The output, of about `bytes` bytes.
    pub(crate) fn text(&self, bytes: usize) -> String {
        let [before, amid, after] = self.frame;
        let (mut text, mut items) = (before.to_owned(), (1..).map(self.item));
        for (until, then) in [(bytes / 2, amid), (bytes, after)] {
            while text.len() < until {
                text.extend(items.next());
            }
            text += then;
        }
        text
    }

    pub(crate) fn compress(&self, text: &str) -> Option<Compressed> {
        let call = ToolCall::new("bash", json!({"command": self.command}));
        ContentCompressor::new().compress(&Output::new(&call, text).with_task(self.task))
    }
}

/// A number from 0 to 99 that does not follow `n` in any plain way.
fn spread(n: usize) -> usize {
    n * 7919 % 100
}

pub(crate) const SAMPLES: &[Sample] = &[
    Sample {
        strategy: "tests",
        command: "cargo test",
        task: "Fix the tests.",
        item: |n| format!("test ferry::books_seat_{n} ... ok\n"),
        frame: ["", "test ferry::refunds ... FAILED\n", "  left: 40\n right: 45\ntest result: FAILED. 1 failed\n"],
        facts: &["ferry::refunds", "left: 40", "1 failed"],
    },
    Sample {
        strategy: "diagnostics",
        command: "make",
        task: "Get it to build.",
        item: |n| {
            format!(
                "src/dock{}.c:{n}:9: warning: unused variable 'tide'\n {n} |     int tide;\n   |         ^~~~\n",
                n / 40
            )
        },
        frame: ["", "src/hull.c:8:3: error: 'keel' undeclared\n 8 |   keel++;\n   |   ^~~~\n", "make: *** Error 1\n"],
        facts: &["src/hull.c:8", "keel++", "unused variable 'tide'", "Error 1"],
    },
    Sample {
        strategy: "progress",
        command: "pip install -r requirements.txt",
        task: "Install it.",
        item: |n| format!("Collecting buoy{n}\n  Downloading buoy{n}-1.0-py3-none-any.whl ({} kB)\n", spread(n)),
        frame: ["", "WARNING: anchor 2.0 was yanked\n", "Successfully installed anchor-2.0\n"],
        facts: &["was yanked", "Successfully installed"],
    },
    Sample {
        strategy: "log",
        command: "cat harbour.log",
        task: "What went wrong?",
        item: |n| {
            format!(
                "2026-02-11T08:{:02}:{:02}Z INFO gate GET /berths/{n} 200 ms={}\n",
                n / 60 % 60,
                n % 60,
                50 + spread(n)
            )
        },
        frame: [
            "",
            "2026-02-11T08:30:00Z INFO gate GET /berths/7 503 ms=61\n2026-02-11T08:30:01Z INFO lease ended\n",
            "",
        ],
        facts: &["/berths/7 503", "lease ended"],
    },
    Sample {
        strategy: "trace",
        command: "node sail.js",
        task: "It crashes.",
        item: |n| format!("    at layer{n} (/app/node_modules/rig/index.js:{n}:5)\n"),
        frame: ["TypeError: mast is undefined\n", "    at hoist (/app/sail.js:14:3)\n", "Node.js v22.1.0\n"],
        facts: &["mast is undefined", "sail.js:14"],
    },
    Sample {
        strategy: "search",
        command: "grep -rn cargo_hold .",
        task: "List all uses.",
        item: |n| format!("./services/loading/crane_{}.py:{n}:        cargo_hold.stow({n})\n", n / 25),
        frame: ["", "./main.py:3:cargo_hold = Hold()\n", ""],
        facts: &["./main.py:3:cargo_hold = Hold()", "\n2:        cargo_hold.stow(2)"],
    },
    Sample {
        strategy: "diff",
        command: "git diff",
        task: "Review this.",
        item: |n| {
            format!("@@ -{n}0,0 +{n}0,3 @@\n+name = \"rope{n}\"\n+version = \"1.0.{n}\"\n+checksum = \"{n:064x}\"\n")
        },
        frame: [
            "--- a/Cargo.lock\n+++ b/Cargo.lock\n",
            "@@ -1 +1 @@\n-version = \"2.0.0\"\n+version = \"2.1.0\"\n",
            "",
        ],
        facts: &["+version = \"2.1.0\"", "+name = \"rope2\""],
    },
    Sample {
        strategy: "commits",
        command: "git log",
        task: "Who raised the toll?",
        item: |n| {
            format!(
                "commit {n:040x}\nAuthor: A <a@example.org>\nDate:   Mon Feb 2 10:00:00 2026 +0000\n\n    Tidy deck {n}\n\n"
            )
        },
        frame: [
            "",
            "commit feedfacefeedfacefeedfacefeedfacefeedface\nAuthor: B <b@example.org>\nDate:   Mon Feb 2 10:00:00 2026 +0000\n\n    Raise the toll\n\n",
            "",
        ],
        facts: &["feedface", "b@example.org"],
    },
    Sample {
        strategy: "json",
        command: "curl localhost/ships",
        task: "Is anything odd?",
        item: |n| {
            format!(
                "  {{\n    \"id\": \"ship-{n}\",\n    \"state\": \"moored\",\n    \"tons\": {}.50\n  }},\n",
                100 + spread(n)
            )
        },
        frame: [
            "[\n",
            "  {\"id\": \"ship-0\", \"state\": \"adrift\", \"tons\": 150.10},\n",
            "  {\"id\": \"ship-1\", \"state\": \"moored\", \"tons\": 120.00}\n]\n",
        ],
        facts: &["ship-0", "adrift", "150.10"],
    },
    Sample {
        strategy: "table",
        command: "./export crates",
        task: "Does anything look wrong?",
        item: |n| format!("C-{n},{},{}\n", ["tea", "wool", "salt"][n % 3], 100 + spread(n)),
        frame: ["crate,goods,kilos\n", "C-0,tea,-4\n", ""],
        facts: &["crate,goods,kilos", "C-0,tea,-4"],
    },
    Sample {
        strategy: "listing",
        command: "find . -type f",
        task: "Where is the lighthouse?",
        item: |n| format!("./charts/coast_{}/sheet_{n}.svg\n", n / 50),
        frame: ["", "./charts/lighthouse.svg\n", ""],
        facts: &["./charts/lighthouse.svg"],
    },
    Sample {
        strategy: "terminal",
        command: "npm ls --all",
        task: "Which version of left-oar do we have?",
        item: |n| format!("├─┬ rope-{n}@1.0.0\n│ └── knot@2.{n}.0\n"),
        frame: ["boat@1.0.0\n", "├─┬ dinghy@3.0.0\n│ └── left-oar@0.4.1\n", "└── wake@1.0.0\n"],
        facts: &["dinghy@3.0.0", "left-oar@0.4.1"],
    },
    Sample {
        strategy: "terminal",
        command: "python fit.py",
        task: "Train it.",
        item: |n| format!("\r\u{1b}[32mfit: {}%|████  | {n} [00:01, 9it/s]\u{1b}[0m", n % 100),
        frame: ["", "\nloss 0.52\n", "\nloss 0.31\n"],
        facts: &["loss 0.52", "loss 0.31"],
    },
];
