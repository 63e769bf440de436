//! Answers and errors as people read them.
