#include "kit/strings.h"

#include "base/text.h"

#include <QFile>
#include <QRegularExpression>

namespace neartie::ui {

QString shown(std::string_view bytes) {
    return QString::fromStdString(printable(bytes));
}

QString sentence(std::string_view words) {
    static const QRegularExpression code("`([^`]+)`");
    return shown(words).replace(code, "“\\1”");
}

QString shownLines(std::string_view bytes) {
    return QString::fromStdString(printable(bytes, true));
}

QString tokenText(std::string_view bytes) {
    return bytes.empty() ? QString("∅") : shownLines(bytes).replace('\n', u'↵').replace('\t', u'→');
}

QString tokenLabel(std::string_view bytes) {
    return tokenText(bytes).replace(' ', u'·');
}

QString figureText(std::optional<double> value) {
    return value ? QString::fromStdString(figure(*value)) : QString("unknown");
}

QString plainTip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

Path toPath(const QString& name) {
    return QFile::encodeName(name).toStdString();
}

QString fromPath(const Path& path) {
    return QFile::decodeName(path.c_str());
}

} // namespace neartie::ui
