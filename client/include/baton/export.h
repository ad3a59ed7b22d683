#pragma once

// Marks what the shared library exports. All else in it is hidden.
#define BATON_API [[gnu::visibility("default")]]

// Marks a private member of an exported class, which no inline code may call.
#define BATON_HIDDEN [[gnu::visibility("hidden")]]
