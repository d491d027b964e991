#pragma once

// QCustomPlot, whose header needs two of the Qt keywords that this project turns off.

#define signals Q_SIGNALS
#define foreach(variable, container) for (variable : (container)) // NOLINT(bugprone-macro-parentheses): a declaration
#include <qcustomplot.h>
#undef foreach
#undef signals
