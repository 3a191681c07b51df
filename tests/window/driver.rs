//! Drives the window, or a browser, as a person would: by the words on screen.
//!
//! With WORKTRAY_SCREENSHOTS set to a folder, `look` saves the screen there in both themes.

use std::path::Path;
use std::time::{Duration, Instant};

use fantoccini::elements::Element;
use fantoccini::{Client, Locator};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::browser::Browser;
use super::session::Desktop;
use crate::support::PASSWORD;

pub(super) const PATIENCE: Duration = Duration::from_secs(40);
const PAUSE: Duration = Duration::from_millis(60);
/// The top dialog, or the whole page if none is open.
const FRONT: &str = "((//*[@role='dialog' and @aria-modal and not(ancestor::*[@hidden])])[last()] | //body[not(//*[@role='dialog' and @aria-modal and not(ancestor::*[@hidden])])] | //*[@role='menu' or @data-dates-dropdown])";

/// A page or a dialog that is hidden until its first replies have come.
const ARRIVING: &str = "document.querySelector('[aria-busy=true]')";
/// A little longer than the window takes to trust that something new has been seen.
pub(super) const SETTLING: Duration = Duration::from_millis(600);

pub struct Window {
    pub(super) client: Client,
    pub(super) runtime: Runtime,
    pub(super) driver_url: String,
    pub(super) desktop: Desktop,
    pub(super) browser: Option<Browser>,
}

impl Window {
    /// A driver that hangs must fail its own test, not hold up the run.
    #[track_caller]
    pub(super) fn answer<T>(&self, request: impl Future<Output = T>) -> T {
        let limited = async { tokio::time::timeout(PATIENCE, request).await };
        self.runtime.block_on(limited).expect("the driver answers")
    }

    /// Tries until it works, since the page may still be on its way.
    #[track_caller]
    pub(super) fn persist<T>(&self, what: &str, attempt: impl AsyncFn() -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            if let Some(done) = self.answer(attempt()) {
                return done;
            }
            if started.elapsed() > PATIENCE {
                self.fail(&format!("gave up on {what}"));
            }
            std::thread::sleep(PAUSE);
        }
    }

    #[track_caller]
    pub(super) fn fail(&self, why: &str) -> ! {
        self.look("failure");
        panic!("{why}. The page says:\n{}", self.script("return document.body.innerText"))
    }

    pub(super) async fn visible(&self, xpath: &str) -> Option<Element> {
        for element in self.client.find_all(Locator::XPath(xpath)).await.ok()?.into_iter().rev() {
            // WebDriver would scroll it only as far as the edge, under a dialog's buttons.
            let reveal = "const [it] = arguments; it.scrollIntoView({block: 'nearest'});
                return it.getClientRects().length > 0 && !(it.control ?? it).matches(':disabled')
                    && !it.closest('[aria-busy=true]')";
            if self.client.execute(reveal, vec![json!(element)]).await.ok()? == true {
                return Some(element);
            }
        }
        None
    }

    async fn control(&self, label: &str) -> Option<Element> {
        let by_label =
            format!("@id=//label[normalize-space(translate(., '*', ''))=\"{label}\"]/@for");
        let kinds = "self::input or self::textarea or self::select";
        self.visible(&format!("{FRONT}//*[{kinds}][@aria-label=\"{label}\" or {by_label}]")).await
    }

    pub fn script(&self, script: &str) -> String {
        let value = self.answer(self.client.execute(script, Vec::new())).unwrap();
        value.as_str().map_or(value.to_string(), str::to_owned)
    }

    #[track_caller]
    pub fn cuts_no_button(&self) -> &Self {
        let cut = "return [...document.querySelectorAll('.mantine-Button-label, .toolbar, main')]
            .filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.textContent)";
        assert_eq!(self.script(cut), "[]");
        self
    }

    /// By the window's own button, or the browser's.
    #[track_caller]
    pub fn back(&self) -> &Self {
        if !self.in_browser() {
            return self.click("Back");
        }
        self.answer(self.client.back()).unwrap();
        self
    }

    /// As somebody whom `Home::person` added.
    #[track_caller]
    pub fn sign_in(&self, name: &str) -> &Self {
        self.fill("Name", name).fill("Password", PASSWORD).click("Sign in");
        self.sees_in("#root > :not([hidden]) nav > p", &[&format!("Signed in as {name}")])
    }

    /// Makes way for another person, and keeps any open item.
    #[track_caller]
    pub fn leave(&self) -> &Self {
        if !self.in_browser() {
            return self.click("Lock or switch");
        }
        let holds = self.held() != json!([]);
        self.click("Sign out");
        if holds { self.click("Keep it and sign out") } else { self }
    }

    /// What `held_list` tells the person.
    pub fn held(&self) -> Value {
        let ask = "const [done] = arguments, request = '{}';
            const reply = window.isTauri
                ? __TAURI_INTERNALS__.invoke('call', {id: 0, operation: 'held_list', request, progress: '__CHANNEL__:0'}).then(JSON.parse)
                : fetch('/app/call/held_list', {method: 'POST', body: request, headers: {'Content-Type': 'application/json'}}).then((it) => it.json());
            reply.then(({held}) => done(held), () => done(null))";
        self.answer(self.client.execute_async(ask, Vec::new())).unwrap()
    }

    /// Loads the page afresh, as happens when a person reloads it.
    pub fn reload(&self) -> &Self {
        self.answer(self.client.refresh()).unwrap();
        self
    }

    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) -> &Self {
        let control = self.persist(label, async || self.control(label).await);
        // Ctrl+A and Backspace, because WebDriver's own `clear` goes unnoticed by React.
        for keys in ["\u{E009}a\u{E000}\u{E003}", text].into_iter().filter(|it| !it.is_empty()) {
            if let Err(error) = self.answer(control.send_keys(keys)) {
                self.fail(&format!("keys were lost: {label} was replaced or disabled ({error})"));
            }
        }
        self.persist(&format!("{label} holding the typed {text:?}"), async || {
            (self.control(label).await?.prop("value").await.ok()?? == text).then_some(())
        });
        self
    }

    #[track_caller]
    pub fn choose(&self, label: &str, option: &str) -> &Self {
        let xpath = format!(".//option[.=\"{option}\"]");
        let offered = self.persist(&format!("{label} offering {option}"), async || {
            self.control(label).await?.find(Locator::XPath(&xpath)).await.ok()
        });
        if let Err(error) = self.answer(offered.click()) {
            self.fail(&format!("a choice was lost: {label} was replaced or covered ({error})"));
        }
        self
    }

    #[track_caller]
    pub fn value(&self, label: &str) -> String {
        self.persist(label, async || self.control(label).await?.prop("value").await.ok()?)
    }

    pub fn shows(&self, text: &str) -> bool {
        self.script("return document.body.innerText").contains(text)
    }

    #[track_caller]
    pub fn sees(&self, text: &str) -> &Self {
        let read = format!("return !{ARRIVING} && document.body.innerText + (window.told ?? '')");
        let page = async || self.client.execute(&read, Vec::new()).await.ok();
        self.persist(text, async || page().await?.as_str()?.contains(text).then_some(()));
        self
    }

    /// Waits until the elements that match a selector hold exactly these texts.
    #[track_caller]
    pub fn sees_in(&self, selector: &str, expected: &[&str]) -> &Self {
        let script = format!(
            "return !{ARRIVING} && [...document.querySelectorAll(arguments[0])].map((e) => e.textContent.trim())"
        );
        self.persist(&format!("{selector} being {expected:?}"), async || {
            (self.client.execute(&script, vec![json!(selector)]).await.ok()? == json!(expected))
                .then_some(())
        });
        self
    }

    #[track_caller]
    pub fn sees_column(&self, title: &str, expected: &[&str]) -> &Self {
        self.sees_in(&format!("td[data-column='{title}']"), expected)
    }

    #[track_caller]
    pub fn sees_figure(&self, title: &str, value: &str) -> &Self {
        self.sees_in(&format!("[data-figure='{title}']"), &[value])
    }

    pub fn look(&self, name: &str) -> &Self {
        let Some(folder) = std::env::var_os("WORKTRAY_SCREENSHOTS") else { return self };
        for theme in ["dark", "light"] {
            // Through the menu where there is one, so that charts are drawn again too.
            self.script(&format!(
                "[...document.querySelectorAll('nav button')].find((b) => b.textContent.toLowerCase() == '{theme} theme')?.click();
                 document.documentElement.dataset.mantineColorScheme = '{theme}'"
            ));
            // Transitions move on only as frames are drawn, which is slow without a graphics card.
            let settle = format!(
                "const [done] = arguments; let frames = 20;
                const next = () => ({ARRIVING} || frames-- ? requestAnimationFrame(next) : done()); next();"
            );
            self.answer(self.client.execute_async(&settle, Vec::new())).unwrap();
            let picture = self.answer(self.client.screenshot()).unwrap();
            std::fs::write(Path::new(&folder).join(format!("{name}-{theme}.png")), picture)
                .unwrap();
        }
        self
    }
}

pub(super) fn pressable(name: &str) -> String {
    let named = format!(
        "normalize-space()=\"{name}\" or @aria-label=\"{name}\" or .//*[normalize-space()=\"{name}\"]"
    );
    format!("{FRONT}//*[self::button or self::label or self::input][{named}]")
}
