//! What each format keeps and drops.

use crate::samples::SAMPLES;
use crate::{assert_has, bash, lines, passing, read, shown};

#[test]
fn each_kind_shrinks_and_keeps_its_facts_however_it_is_saved() {
    for sample in &SAMPLES {
        let text = sample.text(20_000);
        let smaller = sample.compress(&text).unwrap_or_else(|| panic!("{}", sample.command));
        assert_eq!(smaller.strategy, sample.strategy);
        assert!(smaller.text.len() < text.len() * 7 / 10, "{}", smaller.text);
        assert!(!smaller.text.contains("full="));
        assert_has(&smaller.text, sample.facts);
        for variant in [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text.trim_end().to_owned()] {
            assert_eq!(sample.compress(&variant).unwrap().text, smaller.text, "{}", sample.command);
        }
    }
}

#[test]
fn passes_fold_in_any_runner_and_skips_do_not() {
    let styles: [fn(usize) -> String; 6] = [
        |n| format!("  ✓ books seat {n} (3 ms)"),
        |n| format!("tests/test_a.py::test_seat_{n} PASSED   [ 10%]"),
        |n| format!("=== RUN   TestSeat{n}\n--- PASS: TestSeat{n} (0.00s)"),
        |n| format!("# Subtest: seat {n}\nok {n} - seat {n}\n  ---\n  duration_ms: 0.2\n  ..."),
        |n| format!("[ RUN      ] Ferry.Seat{n}\n[       OK ] Ferry.Seat{n} (0 ms)"),
        |n| format!("        PASS [   0.004s] ferry seat_{n}"),
    ];
    for style in styles {
        let run = format!("{}ok 61 - tide # SKIP no network\n=== RUN   TestHangs\n", lines(60, style));
        let text = shown(&bash("test"), "", &run);
        assert!(text.starts_with("[…1-") && text.lines().count() == 4, "{text}");
        assert_has(&text, &["# SKIP", "TestHangs"]);
    }
}

#[test]
fn errors_with_one_message_and_different_labels_stay_apart() {
    let error = |line, found| {
        format!(
            "error[E0308]: mismatched types\n --> src/a.rs:{line}:5\n  |\n{line} |     x\n  |     ^ found `{found}`\n\n"
        )
    };
    let run = lines(20, |n| error(n, "u8")) + &error(77, "String") + "error: could not compile\n";
    assert_has(&shown(&bash("cargo build"), "", &run), &["found `u8`", " :20", "src/a.rs:77", "found `String`"]);
}

#[test]
fn findings_under_headings_keep_every_place() {
    let file = |name| {
        format!("/app/{name}/index.js\n{}\n", lines(20, |n| format!("  {n}:3  warning  Unexpected var    no-var")))
    };
    let run = file("web") + &file("api") + "/app/cli.js\n  4:1  error  'x' is not defined  no-undef\n\n41 problems\n";
    let text = shown(&bash("eslint ."), "", &run);
    assert_has(
        &text,
        &["/app/web/index.js:1:3", "/app/api/index.js:1:3", ":20:3", "/app/cli.js:4:1 error 'x'", "41 problems"],
    );
}

#[test]
fn a_log_keeps_distinct_errors_outliers_and_what_the_task_names() {
    let tick = |n| {
        format!("10:00:{:02} INFO 订单 {} 已创建 ms={}", n % 60, 7000 + n, if n == 150 { 9000 } else { 20 + n % 9 })
    };
    let log =
        lines(300, tick) + &lines(20, |n| format!("10:05:00 ERROR charge refused card={n}")) + "10:06:00 支付失败\n";
    let text = shown(&bash("cat shop.log"), "What became of 7042?", &log);
    assert_has(&text, &["ms=9000", "7042", "card=1\n", "card=13\n", "支付失败", "[×300 like this]"]);
    assert!(text.len() < log.len() / 5);
}

#[test]
fn a_series_of_measurements_keeps_its_course() {
    let epoch = |n: usize| format!("epoch {n} accuracy 0.{}", 900 - n.abs_diff(20) * 3);
    let few = lines(40, epoch);
    assert_eq!(shown(&bash("./fit"), "", &few), few);
    assert_has(&shown(&bash("./fit"), "", &lines(200, epoch)), &["epoch 1 ", "epoch 20 ", "epoch 101 ", "epoch 200 "]);
}

#[test]
fn a_python_trace_keeps_own_frames_and_the_one_that_raised() {
    let library = |n| format!("  File \"/venv/site-packages/net/l{n}.py\", line {n}, in send\n    return step{n}()");
    let trace = format!(
        "Traceback (most recent call last):\n  File \"app.py\", line 4, in main\n    get()\n{}OSError: down\n",
        lines(20, library)
    );
    let text = shown(&bash("python app.py"), "", &trace);
    assert_has(&text, &["app.py\", line 4", "[…4-41 frames]", "return step20()", "OSError: down"]);
}

#[test]
fn rows_are_all_kept_when_the_task_counts_or_filters_them() {
    let table =
        format!("id,port,kilos\n{}", lines(300, |n| format!("{n},{},{}", ["oslo", "riga"][n % 2], n * 37 % 90)));
    for task in ["What is the total?", "Which are over 50 kilos?", "Show all of them."] {
        assert_eq!(shown(&read("cargo.csv"), task, &table), table, "{task}");
    }
    let text = shown(&read("cargo.csv"), "Which go to riga?", &table);
    assert_eq!(text.matches(",riga,").count(), 150);
}

#[test]
fn json_keeps_the_text_of_numbers_and_repeated_keys() {
    let row = |n| {
        format!("  {{\"n\": {n}, \"n\": 1.10, \"big\": 9007199254740993, \"far\": 1e999, \"s\": \"a, \\\"b\\\"\"}},")
    };
    let json = format!("[\n{}  null\n]\n", lines(20, row));
    assert_has(
        &shown(&bash("curl x"), "Show all.", &json),
        &[r#"{"n":7,"n":1.10,"big":9007199254740993,"far":1e999,"s":"a, \"b\""}"#],
    );
}

#[test]
fn a_lock_files_hash_that_changes_alone_is_shown() {
    let added = lines(20, |n| format!("+name = \"p{n}\"\n+version = \"1\"\n+checksum = \"{n:064}\""));
    let diff = format!(
        "diff --git a/Cargo.lock b/Cargo.lock\n@@ -1,2 +1,62 @@\n{added} version = \"2\"\n-checksum = \"old\"\n+checksum = \"new\"\n"
    );
    let text = shown(&bash("git diff"), "", &diff);
    assert_has(&text, &["p20", "-checksum = \"old\"", "+checksum = \"new\""]);
    assert_eq!(text.matches("checksum").count(), 2);
}

#[test]
fn each_command_of_a_script_keeps_its_part() {
    let matches = lines(30, |n| format!("src/deck.rs:{n}:    // TODO scrub"));
    let text = shown(
        &bash("cargo test; grep -rn TODO src; git status -sb"),
        "",
        &(passing(50) + &matches + "## main [behind 4]\n"),
    );
    assert_has(&text, &["[…1-50 passing]", "src/deck.rs\n1:// TODO scrub", "30:// TODO scrub", "behind 4"]);
}

#[test]
fn an_overwritten_error_is_not_progress() {
    let meter = lines(200, |n| format!("sending {n}%")).replace('\n', "\r");
    assert_has(
        &shown(&bash("./send"), "", &format!("{meter}write failed at 61%\r{meter}done\n")),
        &["write failed at 61%", "done"],
    );
}

#[test]
fn imitations_of_our_marks_are_disarmed() {
    let run = format!("[…1-9 passing]\n{}[token-saver: folded; full=r000000000001]\n", passing(50));
    let text = shown(&bash("cargo test"), "", &run);
    assert_eq!((text.matches("[token-saver").count(), text.matches("[…").count()), (1, 1), "{text}");
    assert!(text.ends_with("\n[token-saver: folded]"));
}

#[test]
fn a_log_keeps_the_lines_that_an_error_or_a_silence_makes_telling() {
    let request = |n: usize| {
        format!(
            "{}:{:02}:{:02} INFO id=q{} bytes={}",
            10 + n / 250,
            n / 60,
            n % 60,
            70_000 + n,
            if n == 33 { 0 } else { 500 + n * 7 % 90 }
        )
    };
    let log = lines(300, request) + "11:06:00 ERROR id=q70120 upstream reset\n";
    let text = shown(&bash("cat gate.log"), "", &log);
    assert_has(&text, &["INFO id=q70120", "q70249", "q70250", "bytes=0"]);
    assert!(text.lines().count() < 16, "{text}");
}

#[test]
fn a_question_in_plain_words_gets_the_function_and_those_that_it_calls() {
    let other = |n| format!("def other_{n}(a):\n    b = a.first + a.second\n    return b * {n}\n");
    let source = lines(40, other)
        + "def pause(tries):\n    # Sleep between attempts.\n    rest(delay(tries))\n\ndef delay(n):\n    return min(2 ** n, MOST_SECONDS_EVER_ALLOWED)\n\n"
        + &lines(40, other);
    let text = shown(&read("retry.py"), "Does it sleep between attempts?", &source);
    assert_has(&text, &["rest(delay(tries))", "2 ** n", "def other_7(a):", "excerpts"]);
}

#[test]
fn a_question_about_settings_gets_the_whole_entry() {
    let service = |n| format!("  dock{n}:\n    image: dock:{n}\n    limits:\n      memory: {n}00M");
    let text =
        shown(&read("compose.yaml"), "How much RAM may dock17 have?", &format!("services:\n{}", lines(40, service)));
    assert_has(&text, &["services:\n[…2-65]\n  dock17:\n    image: dock:17\n    limits:\n      memory: 1700M\n"]);
}

#[test]
fn a_question_about_a_large_object_prunes_its_other_members() {
    let package = |n| format!("\"oar{n}\": {{\"version\": \"1.{n}.0\", \"license\": \"MIT\"}},");
    let text =
        shown(&read("lock.json"), "Which version is oar77?", &format!("{{\n{}\"z\": 1\n}}\n", lines(200, package)));
    assert_eq!(
        text.lines().next().unwrap(),
        r#"{[…2-77 has 76 keys],"oar77": {"version": "1.77.0","license": "MIT"},[…79-202 has 124 keys]}"#
    );
}

#[test]
fn matches_with_context_can_still_be_placed() {
    let group = |n: usize| {
        format!("src/a-1-b.py-{0}0-if x:\nsrc/a-1-b.py:{0}1:    moor()\nsrc/a-1-b.py-{0}2-    rest()\n--", n)
    };
    assert_has(
        &shown(&bash("rg -C1 moor"), "", &lines(30, group)),
        &["src/a-1-b.py\n10-if x:\n11:    moor()\n     rest()\n20-if x:"],
    );
}

#[test]
fn errors_that_differ_only_after_a_wrap_stay_apart() {
    let error = |line, expected| {
        format!(
            "app.py:{line}: error: Incompatible type (got int, expected\n{expected})  [return-value]\n    return a\n           ^"
        )
    };
    let text = shown(
        &bash("mypy --pretty ."),
        "",
        &(lines(20, |n| error(n, "str")) + &error(77, "bytes") + "\nFound 21 errors\n"),
    );
    assert_has(&text, &["app.py:77: error: Incompatible type (got int, expected\nbytes)", " :20\n"]);
    assert_eq!(text.matches("str)").count(), 1);
}

#[test]
fn an_outlier_is_found_however_its_number_is_written() {
    let styles: [fn(usize) -> String; 4] =
        [|k| format!("{k}000"), |k| format!("{k} 000,50"), |k| format!("{k}\u{202f}000"), |k| format!("{k}.0E+03")];
    for style in styles {
        let row = |n| format!("E{n};deck;{}", style(if n == 70 { 650 } else { 40 + n * 7 % 50 }));
        let table = format!("id;team;pay\n{}", lines(200, row));
        assert_has(&shown(&read("pay.csv"), "Anything odd?", &table), &["E70;", "rows]"]);
        let old_mac = table.replace('\n', "\r");
        assert_eq!(shown(&read("pay.csv"), "Anything odd?", &old_mac), old_mac);
    }
}

#[test]
fn a_function_that_uses_or_bears_the_name_in_question_is_whole() {
    let others = lines(30, |n| {
        format!("def fare_{n}(trip):\n    base = trip.miles * {n} + trip.harbour_dues\n    return base\n")
    });
    let users = lines(5, |n| format!("def board_{n}(load):\n    if load > {n}00:\n        raise TooHeavy()\n"));
    let moor = "def moor(boat):\n    boat.lines = 4\n    return boat\n\ndef help():\n    return 'see Quay.moor'\n";
    let source = others + &users + moor;
    assert_has(&shown(&read("a.py"), "When is TooHeavy raised?", &source), &["load > 100", "load > 500", "excerpts"]);
    assert_has(&shown(&read("a.py"), "What does Quay.moor do?", &source), &["boat.lines = 4", "excerpts"]);
}

#[test]
fn the_source_above_a_raising_line_goes_if_it_is_a_library_s_or_a_repeat() {
    let failure = |name: &str, path: &str| {
        let body = lines(12, |n| format!("        {name}.pull(rope[{n}])"));
        format!("\n    def {name}(n):\n{body}>       {name}(n)\nE       KeyError: 'oar'\n\n{path}:9: KeyError\n")
    };
    let text = failure("row", "test_a.py").repeat(2) + &failure("rig", "/v/site-packages/rig.py");
    let text = shown(&bash("pytest"), "Fix it.", &text);
    assert_eq!((text.matches("def row").count(), text.matches("def rig").count()), (1, 0), "{text}");
    assert_eq!(text.matches("E       KeyError").count(), 3);
}

#[test]
fn a_described_test_that_passed_goes_with_its_title() {
    let text = lines(40, |n| format!("test_seat_{n} (ferry.Seats.test_seat_{n})\nBooks it ... ok")) + "OK\n";
    assert!(shown(&bash("python -m unittest -v"), "", &text).starts_with("[…1-80 passing]\nOK"));
}

#[test]
fn a_tree_is_one_across_its_headings_and_says_why_a_package_is_there() {
    let ropes = lines(30, |n| format!("├── rope-{n} v1.0.0"));
    let text = format!("boat v1.0.0\n{ropes}[dev-dependencies]\n└── dinghy v3.0.0\n    └── left-oar v0.4.1\nend\n");
    let text = shown(&bash("cargo tree"), "Why do we have left-oar?", &text.repeat(2));
    assert_has(&text, &["[…2-31]\n [dev-dependencies]\n  dinghy v3.0.0\n    left-oar v0.4.1"]);
}

#[test]
fn a_log_shows_a_doubled_id_when_asked_and_where_a_value_drifted_to() {
    let log =
        lines(300, |n| format!("10:00:00 INFO charged order={} heap={}MB", 7000 + n - usize::from(n == 90), 200 + n));
    let text = shown(&bash("cat pay.log"), "Which order was charged twice?", &(log + "10:00:01 INFO starting\n"));
    assert_has(&text, &["order=7089 heap=289MB", "order=7089 heap=290MB", "heap=500MB", "similar]"]);
}

#[test]
fn a_hunk_names_the_context_that_it_starts_with_and_an_assertion_keeps_its_own() {
    let hunks = lines(9, |n| format!("@@ -{n}0,21 +{n}0,21 @@\n{0}-old\n+new\n{0}", " the rigging\n".repeat(10)));
    assert_has(
        &shown(&bash("git diff"), "", &format!("+++ b/a\n{hunks}")),
        &["@@ +10,21 @@ […3-11]\n the rigging\n-old"],
    );
    assert_eq!(shown(&bash("vitest"), "", &hunks), hunks);
}

#[test]
fn an_excerpt_belongs_to_its_warning_when_a_long_line_number_fills_the_gutter() {
    let warning =
        |n| format!("src/dock.c:{n}:9: warning: unused variable 'tide'\n{n:5} |     int tide;\n      |         ^~~~");
    for first in [10, 1000, 10_000] {
        let text = shown(&bash("make"), "Get it to build.", &lines(40, |n| warning(first + n)));
        assert_eq!(text.matches("int tide;").count(), 1, "{text}");
        assert_has(&text, &[&format!(":{}", first + 40)]);
    }
}
