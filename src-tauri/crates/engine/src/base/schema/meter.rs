//! Stopping a check that takes too much. The library has no limit of its own, but it reads the
//! value through a trait, where each look can be counted.

use std::borrow::Cow;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, Node, NodeIdentity, Object, SerdeJson};
use serde_json::{Map, Number, Value};

/// For patterns, whose cost cannot be counted.
pub(super) const PATIENCE: Duration = Duration::from_secs(3);
/// What a check may use of its caller's stack.
pub(super) const BORROWED_STACK: usize = 512 << 10;

#[derive(Clone, Copy)]
pub(super) struct StepBudget {
    pub steps: usize,
    pub errors: usize,
    pub stack: usize,
    pub is_timed: bool,
}

/// What is left to the check that this thread is running.
struct Meter {
    steps: Cell<usize>,
    errors: Cell<usize>,
    /// Stacks grow downwards.
    lowest_address: Cell<usize>,
    deadline: Cell<Option<Instant>>,
}

thread_local! {
    static METER: Meter = const {
        Meter {
            steps: Cell::new(usize::MAX),
            errors: Cell::new(usize::MAX),
            lowest_address: Cell::new(0),
            deadline: Cell::new(None),
        }
    };
}

struct Spent;

impl StepBudget {
    const UNLIMITED: Self =
        Self { steps: usize::MAX, errors: usize::MAX, stack: usize::MAX, is_timed: false };

    /// None if it did not suffice.
    pub fn spend<T>(self, check: impl FnOnce() -> T) -> Option<T> {
        self.grant();
        let outcome = catch_unwind(AssertUnwindSafe(check));
        Self::UNLIMITED.grant();
        match outcome {
            Ok(done) => Some(done),
            Err(cause) if cause.is::<Spent>() => None,
            Err(cause) => resume_unwind(cause),
        }
    }

    fn grant(self) {
        METER.with(|meter| {
            meter.steps.set(self.steps);
            meter.errors.set(self.errors);
            meter.lowest_address.set(stack_address().saturating_sub(self.stack));
            meter.deadline.set(self.is_timed.then(|| Instant::now() + PATIENCE));
        });
    }
}

fn stack_address() -> usize {
    let here = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&here)).addr()
}

/// Unlike a panic, this prints nothing.
fn give_up() -> ! {
    resume_unwind(Box::new(Spent))
}

fn take(left: &Cell<usize>, amount: usize) {
    left.set(left.get().checked_sub(amount).unwrap_or_else(|| give_up()));
}

fn step(steps: usize) {
    METER.with(|meter| {
        take(&meter.steps, steps);
        if stack_address() < meter.lowest_address.get() {
            give_up();
        }
    });
}

/// For a text that a pattern may be run on.
fn read(text: &str) -> &str {
    step(1 + text.len() / 16);
    if METER.with(|meter| meter.deadline.get()).is_some_and(|deadline| Instant::now() > deadline) {
        give_up();
    }
    text
}

pub(super) struct Metered;

/// A value, object or list, each look at which is counted.
pub(super) struct Watched<'a, T: ?Sized = Value>(pub &'a T);

impl<T: ?Sized> Clone for Watched<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Watched<'_, T> {}

impl<'a, T: ?Sized> Watched<'a, T> {
    fn look(self) -> &'a T {
        step(1);
        self.0
    }
}

fn entered(value: &Value) -> Watched<'_> {
    Watched(Watched(value).look())
}

impl Json for Metered {
    type Node<'a> = Watched<'a>;
    type PreparedKey = String;
    type StringBuffer = ();

    const KEYS_PER_LOOKUP: usize = SerdeJson::KEYS_PER_LOOKUP;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>((): &mut (), text: &str, with: impl FnOnce(Watched<'_>) -> T) -> T {
        with(Watched(&text.into()))
    }
}

impl<'a> Node<'a, Metered> for Watched<'a> {
    type Object = Watched<'a, Map<String, Value>>;
    type Array = Watched<'a, [Value]>;
    type Number = &'a Number;

    fn as_object(&self) -> Option<Self::Object> {
        Value::as_object(self.look()).map(Watched)
    }

    fn as_array(&self) -> Option<Self::Array> {
        Value::as_array(self.look()).map(|entries| Watched(&entries[..]))
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        Value::as_str(self.look()).map(read).map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<&'a Number> {
        Value::as_number(self.look())
    }

    fn as_boolean(&self) -> Option<bool> {
        Value::as_bool(self.look())
    }

    fn is_null(&self) -> bool {
        Value::is_null(self.look())
    }

    fn json_type(&self) -> JsonType {
        Node::<SerdeJson>::json_type(&self.look())
    }

    fn equals_value(&self, expected: &Value) -> bool {
        jsonschema::json::cmp::equal(self.look(), expected)
    }

    /// Each error asks for this, and nothing else does.
    fn to_value(&self) -> Cow<'a, Value> {
        METER.with(|meter| take(&meter.errors, 1));
        Cow::Borrowed(self.look())
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Node::<SerdeJson>::identity(&self.look())
    }
}

type Member<'a> = (&'a str, Watched<'a>);

impl<'a> Object<'a, Metered> for Watched<'a, Map<String, Value>> {
    type Node = Watched<'a>;
    type MemberName = &'a str;
    type MembersIter =
        std::iter::Map<serde_json::map::Iter<'a>, fn((&'a String, &'a Value)) -> Member<'a>>;

    fn len(&self) -> usize {
        Map::len(self.0)
    }

    fn get(&self, key: &String) -> Option<Watched<'a>> {
        Map::get(self.look(), key).map(Watched)
    }

    fn members(&self) -> Self::MembersIter {
        self.0.iter().map(|(name, value)| (read(name), Watched(value)))
    }
}

impl<'a> Array<'a, Metered> for Watched<'a, [Value]> {
    type Node = Watched<'a>;
    type ElementsIter = std::iter::Map<std::slice::Iter<'a, Value>, fn(&'a Value) -> Watched<'a>>;

    fn len(&self) -> usize {
        <[Value]>::len(self.0)
    }

    fn elements(&self) -> Self::ElementsIter {
        self.0.iter().map(entered)
    }

    fn is_unique(&self) -> bool {
        step(4 * <[Value]>::len(self.0));
        jsonschema::json::unique::is_unique(self.0)
    }
}
