/** The runtimes that are reporting, and the hardware classes that they form. */
@NullMarked
package dev.breakeven.sink.runtime;

import org.jspecify.annotations.NullMarked;
