//! One click, as a hand makes it. A click that the page loses fails the test.

use fantoccini::actions::{InputSource, MouseActions, PointerAction};
use fantoccini::elements::Element;
use serde_json::json;

use super::driver::{PATIENCE, SETTLING, Window, pressable};

/// The first press may come too soon for the guard, and the second for a page that was still busy.
const MOST_PRESSES: usize = 3;

/// Notes the messages that a click brings, since a busy machine may not look before they fade.
const NOTE_MESSAGES: &str = "window.told = '';
    window.noting ??= new MutationObserver(() => {
        for (const it of document.querySelectorAll('.mantine-Notification-root'))
            if (!it.noted) [it.noted, window.told] = [true, window.told + it.textContent];
    });
    window.noting.observe(document.body, {childList: true, subtree: true});";

/// Whether there is a pointer to move: a finger comes straight down.
/// Only `inputGuard.ts` listens earlier than these, so only it can have prevented a press.
const FOLLOW_POINTER: &str = "window.aim = null;
    const hovers = navigator.maxTouchPoints == 0, box = arguments[0].getBoundingClientRect();
    if (!hovers) window.pointer = [box.x + box.width / 2, box.y + box.height / 2];
    if (window.following) return hovers;
    window.following = true;
    addEventListener('mousemove', (event) => { window.pointer = [event.clientX, event.clientY]; }, true);
    addEventListener('mousedown', (event) => {
        if (aim) aim.outcome ??= aim.fault() ?? (event.defaultPrevented ? 'refused' : null);
    }, true);
    addEventListener('click', (event) => {
        const landed = aim?.control.contains(event.target) && !event.defaultPrevented;
        if (aim) aim.outcome ??= landed ? 'landed' : aim.fault() ?? 'changed while it was pressed';
    }, true);
    return hovers";

/// Whether the pointer is on the control. From then on, the page must hold still.
const TAKE_AIM: &str = "const [control] = arguments, at = window.pointer;
    const fault = () => {
        if (!control.isConnected) return 'was replaced';
        if ((control.control ?? control).matches(':disabled')) return 'was disabled';
        const under = document.elementFromPoint(...at);
        return control.contains(under) ? null : `moved, and left ${under?.cloneNode().outerHTML} there`;
    };
    window.aim = at && !fault() ? {control, fault} : null;
    return aim !== null";

const OUTCOME: &str = "const {aim} = window;
    window.aim = null;
    return aim && (aim.outcome ?? aim.fault() ?? 'took no click')";

impl Window {
    /// Clicks a button, tab, menu item, tick box or label. Only the double-click guard earns another press.
    #[track_caller]
    pub fn click(&self, name: &str) -> &Self {
        for _ in 0..MOST_PRESSES {
            let control = self.aim_at(name);
            let pressed = self.answer(control.click());
            // A click that closes the window, or loads the page afresh, leaves nothing to ask.
            let asked = async {
                tokio::time::timeout(PATIENCE / 2, self.client.execute(OUTCOME, Vec::new())).await
            };
            let outcome = self.answer(asked).ok().and_then(Result::ok).unwrap_or_default();
            match outcome.as_str() {
                None | Some("landed") => return self,
                Some("refused") => std::thread::sleep(SETTLING),
                Some(fault) => {
                    self.fail(&format!("a click was lost: {name} {fault} ({pressed:?})"))
                }
            }
        }
        self.fail(&format!("the guard refused every click on {name}"))
    }

    /// Waits until the control is there, enabled, and under the pointer.
    #[track_caller]
    fn aim_at(&self, name: &str) -> Element {
        let xpath = pressable(name);
        self.persist(name, async || {
            let control = self.visible(&xpath).await?;
            let prepare = format!("{NOTE_MESSAGES}{FOLLOW_POINTER}");
            let hovers = self.client.execute(&prepare, vec![json!(control)]).await.ok()?;
            // In two steps, so that the pointer moves even if it was there already.
            let step = |x| PointerAction::MoveToElement {
                element: control.clone(),
                duration: None,
                x,
                y: 0.0,
            };
            let hand = MouseActions::new("hand".to_owned()).then(step(-6.0)).then(step(0.0));
            if hovers == true {
                self.client.perform_actions(hand).await.ok()?;
            }
            let is_on_it = self.client.execute(TAKE_AIM, vec![json!(control)]).await.ok()?;
            (is_on_it == true).then_some(control)
        })
    }
}
