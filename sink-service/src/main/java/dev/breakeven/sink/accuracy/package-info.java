/** Accuracy, regret and time saved, in total and over the last hour. */
@NullMarked
package dev.breakeven.sink.accuracy;

import org.jspecify.annotations.NullMarked;
