#pragma once

#include "report/document.h"
#include "report/figure.h"

namespace neartie {

/// One page that needs no other file, no network and no script.
std::string toHtml(const Document& document, const std::vector<Figure>& figures);

/// Safe as text or as a quoted attribute, in HTML and XML.
std::string escapeMarkup(std::string_view text);

} // namespace neartie
