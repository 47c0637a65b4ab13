/** Reading the topics into views, each topic on a thread of its own, and writing to them from request threads. */
@NullMarked
package dev.breakeven.sink.replica;

import org.jspecify.annotations.NullMarked;
