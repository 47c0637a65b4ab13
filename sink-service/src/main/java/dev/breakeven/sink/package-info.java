/** The API and the dashboard. A replica keeps no state of its own: everything that it serves is rebuilt from the topics. */
@NullMarked
package dev.breakeven.sink;

import org.jspecify.annotations.NullMarked;
