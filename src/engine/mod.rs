//! The mathematics. It sees a game only through a trait, and knows nothing of syntax or machine code.

pub struct Engine;
