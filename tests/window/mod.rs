//! The real window and a real browser, each on a virtual display of its own.

#[macro_use]
mod browser;

mod care;
mod cases;
mod clicks;
mod controls;
mod desks;
mod driver;
mod folders;
mod forms;
mod hands;
mod held;
mod insight;
mod lists;
mod main_job;
mod notifiers;
mod numbers;
mod owners;
mod review;
mod robots;
mod seen;
mod session;
mod shifting;
mod spare;
mod stopping;
mod transactions;
mod upgraded;
mod uploads;
mod values;
mod working_time;
