//! Files that are not to be taken yet, or ever.

use std::fs::File;
use std::io::Write;

use super::*;

#[tokio::test]
async fn temporary_files_and_sub_folders_are_left_alone_without_a_word() {
    let site = Watched::with(json!({})).await;
    let names = ["~$a.xlsx", ".a.csv", "a.TMP", "a.csv.part", "a.crdownload", "a.csv~", "4F2A1C00"];
    for name in names {
        site.file(&format!("in/{name}"), TWO);
    }
    std::fs::create_dir(site.path("in/old")).unwrap();
    site.arrives("old/a.csv", TWO).await;
    assert_eq!((site.total().await, site.files("").len()), (json!(0), names.len()));
    assert_eq!(site.alerts().await, NONE);
}

#[tokio::test]
async fn a_file_must_be_seen_unchanged_whatever_its_own_time_says() {
    let quiet = Duration::from_secs(3_600);
    let site = Watched::at(Timings { quiet, ..AT_ONCE }, json!({})).await;
    let file = File::options().write(true).open(site.file("in/old.csv", TWO)).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    drop(file);
    site.poll().await;
    site.poll().await;
    assert_eq!(site.total().await, 0);
}

#[tokio::test]
async fn a_file_that_is_empty_locked_or_open_in_a_spreadsheet_waits_and_is_reported() {
    let site = Watched::with(json!({})).await;
    let held = async || {
        site.poll().await;
        assert_eq!(site.total().await, 0);
        assert_eq!(site.alerts().await, ["file_problem"]);
        site.state().await["held"][0].as_str().unwrap().to_owned()
    };
    site.file("in/a.csv", "");
    assert_eq!(held().await, "a.csv is empty.");
    let file = File::open(site.file("in/a.csv", TWO)).unwrap();
    for owner in ["in/~$a.csv", "in/.~lock.a.csv#"] {
        let owner = site.file(owner, "ada");
        assert!(held().await.contains("is open in a program"));
        std::fs::remove_file(owner).unwrap();
    }
    file.lock().unwrap();
    assert!(held().await.contains("in use"));
    drop(file);
    site.poll().await;
    assert_eq!((site.total().await, site.alerts().await), (json!(2), vec![]));
}

#[cfg(any(target_os = "linux", windows))]
#[tokio::test]
async fn a_copy_that_stalls_at_the_end_of_a_row_is_waited_for_while_it_is_open() {
    let site = Watched::with(json!({})).await;
    let mut file = File::create(site.path("in/slow.csv")).unwrap();
    file.write_all(TWO.as_bytes()).unwrap();
    site.poll().await;
    assert_eq!(site.total().await, 0);
    file.write_all(b"c,z\n").unwrap();
    drop(file);
    site.poll().await;
    assert_eq!(site.references().await, ["a", "b", "c"]);
}

#[tokio::test]
async fn a_text_file_that_ends_inside_a_line_waits_longer() {
    let quiet_if_unended = Duration::from_secs(3_600);
    let site = Watched::at(Timings { quiet_if_unended, ..AT_ONCE }, json!({})).await;
    site.arrives("stalled.csv", "Reference,Amount\nA-1,82").await;
    assert_eq!(site.total().await, 0);
    site.arrives("stalled.csv", "Reference,Amount\nA-1,8203.50\n").await;
    site.arrives("book.xlsx", workbook(&["Reference|Amount", "A-2|5"], &[])).await;
    let wide = "\u{feff}Reference,Amount\r\nA-3,6\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    site.arrives("wide.csv", Vec::from_iter(wide)).await;
    assert_eq!(
        site.data().await,
        ["8203.50", "5", "6"].map(|it| format!(r#"{{"Amount":"{it}"}}"#))
    );
}

#[tokio::test]
async fn a_writer_that_could_not_be_seen_and_goes_on_in_done_is_a_problem() {
    let site = Watched::with(json!({})).await;
    site.arrives("slow.csv", TWO).await;
    let mut file = File::options().append(true).open(site.path("in/done/slow.csv")).unwrap();
    for row in ["c,z\n", "d,z\n"] {
        file.write_all(row.as_bytes()).unwrap();
        site.poll().await;
    }
    assert!(site.why().await.contains("may not have been complete"));
    assert_eq!((site.total().await, &site.state().await["problem_count"]), (json!(2), &json!(1)));
}

#[tokio::test]
async fn a_file_that_is_sent_again_with_more_rows_adds_no_case_twice() {
    let longer = (0..9).fold(TWO.to_owned(), |text, row| text + &format!("more{row},z\n"));
    for (unique, total, alerts) in [(false, 2, &["file_problem"][..]), (true, 11, &[])] {
        let site = Watched::with(json!({"unique_reference": unique})).await;
        site.arrives("day.csv", TWO).await;
        site.arrives("day.csv", &longer).await;
        assert_eq!(site.total().await, total);
        assert_eq!(site.alerts().await, alerts);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn links_are_never_followed() {
    use std::os::unix::fs::symlink;
    let site = Watched::with(json!({})).await;
    let private = site.file("private.csv", TWO);
    symlink(&private, site.path("in/link.csv")).unwrap();
    let file = site.arrives("unclear.csv", UNCLEAR).await.with_file_name("problem/unclear.csv");
    let state = site.state().await;
    assert_eq!(
        (site.total().await, &state["held"]),
        (json!(0), &json!(["link.csv is a link, not a file."]))
    );

    std::fs::remove_file(&file).unwrap();
    symlink(&private, &file).unwrap();
    let opened =
        site.try_ask("watch_problem_open", json!({"id": state["problems"][0]["id"]})).await;
    assert!(opened.unwrap_err().message.contains("no longer there"));
}
