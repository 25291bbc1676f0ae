#![no_main]

discdig_fuzz::fuzz!(FILE_SYSTEMS);
