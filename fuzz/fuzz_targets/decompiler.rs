#![no_main]

discdig_fuzz::fuzz!(DECOMPILER);
