//! Draws the status diagram anew, in the page that it is given. `scripts/generate` runs it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1).ok_or("name the page")?;
    let page = std::fs::read_to_string(&file)?.replace('\r', "");
    let page = worktray_api::with_status_diagram(&page).ok_or("the page has no status diagram")?;
    Ok(std::fs::write(file, page)?)
}
