#pragma once

#include "base/files.h"

#include <QString>

#include <optional>
#include <string_view>

namespace neartie::ui {

/// One line of anyone's text: controls, direction overrides and stray bytes become escapes.
QString shown(std::string_view bytes);
/// One of Neartie's sentences, whose backticks become quotation marks.
QString sentence(std::string_view words);
/// The same as `shown`, keeping line breaks.
QString shownLines(std::string_view bytes);
/// A token, with its line breaks and tabs as signs. Spaces are left to the painter.
QString tokenText(std::string_view bytes);
/// A token on its own, with its spaces as dots.
QString tokenLabel(std::string_view bytes);
QString figureText(std::optional<double> value);
/// Qt guesses whether a tooltip is rich text, so every tooltip goes through this.
QString plainTip(const QString& text);

Path toPath(const QString& name);
QString fromPath(const Path& path);

} // namespace neartie::ui
