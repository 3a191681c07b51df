//! The real window, on a virtual display of its own.

mod care;
mod driver;
mod insight;
mod main_job;
mod review;
mod robots;
mod transactions;
mod uploads;
