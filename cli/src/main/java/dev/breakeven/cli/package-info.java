/** The {@code breakeven} command: its entry point, its list of commands, and the options and output that they share. */
@NullMarked
package dev.breakeven.cli;

import org.jspecify.annotations.NullMarked;
