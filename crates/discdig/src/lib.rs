//! Opens game disc images, accounts for every byte and converts what they hold.
