//! A model of each GPU instruction's cycles, held against thread traces.

pub mod capture;

mod flow;

mod input;

pub mod listing;

pub mod measured;

pub mod model;

pub mod prediction;

pub mod schedule;

pub mod score;

pub mod text;
