#pragma once

#include "report/document.h"
#include "report/figure.h"

namespace neartie {

/// One page that needs no other file, no network and no script.
std::string toHtml(const Document& document, const std::vector<Figure>& figures);

/// The page around `body`, with the report's styles. It may load nothing, and runs no script but the one that is given.
std::string htmlPage(const std::string& title, const std::string& body, std::string_view style = {},
                     std::string_view script = {});
/// An element that holds this text.
std::string tagged(std::string_view tag, std::string_view text, std::string_view style = {});
std::string tableToHtml(const Table& table);
std::string excerptsToHtml(const std::vector<Excerpt>& excerpts);

/// Safe as text or as a quoted attribute, in HTML and XML.
std::string escapeMarkup(std::string_view text);

} // namespace neartie
