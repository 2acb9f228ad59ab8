#include "model/filler.h"

#include "base/random.h"
#include "base/text.h"

namespace neartie {

std::string fillerText(std::size_t words, std::uint64_t seed) {
    static const std::vector<std::vector<std::string_view>> parts{
        split("The One Each That Another Every", ' '),
        split("old young quiet busy tall small careful tired happy patient", ' '),
        split("farmer teacher doctor driver painter child captain cook writer nurse", ' '),
        split("found moved opened counted cleaned carried watched painted fixed sold", ' '),
        split("two three four five six seven some many", ' '),
        split("boxes letters chairs boats books stones apples doors maps bottles", ' '),
        split("near behind under beside inside outside", ' '),
        split("the", ' '),
        split("river. market. school. station. garden. bridge. church. hill. farm. road.", ' ')};
    Random random(seed, "filler");
    std::string text;
    for (std::size_t index = 0; index < words; ++index) {
        const auto& choices = parts[index % parts.size()];
        text.append(index == 0 ? "" : " ").append(choices[random.below(choices.size())]);
    }
    return text;
}

} // namespace neartie
