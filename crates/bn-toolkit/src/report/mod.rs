//! Results with names in place of indices, ready to print or to serialise.
//!
//! Their serialised form is the JSON that the `bn` command prints.
