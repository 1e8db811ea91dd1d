// A healthy Groovy program: closures, builders, JSON, XML and a template. It prints ROUND now and then, until it is ended.
import groovy.json.JsonOutput
import groovy.json.JsonSlurper
import groovy.text.SimpleTemplateEngine
import groovy.transform.Canonical
import groovy.xml.MarkupBuilder
import groovy.xml.XmlSlurper

@Canonical
class Order {
    int id
    String region
    def price
    List<String> tags
}

def random = new Random(1)
def invoice = new SimpleTemplateEngine().createTemplate('<% totals.each { region, sum -> %>$region: $sum\n<% } %>')

for (long round = 0; ; round++) {
    def orders = (1..200).collect {
        def price = it % 3 ? random.nextInt(500) : random.nextInt(5000) / 10
        new Order(it, ['north', 'south', 'east'][random.nextInt(3)], price, ['new', "lot${it % 7}".toString()])
    }
    def parsed = new JsonSlurper().parseText(JsonOutput.toJson(orders))
    def totals = parsed.findAll { it.tags.any { tag -> tag =~ /lot[1-5]/ } }
        .groupBy { it.region }
        .collectEntries { region, rows -> [region, rows*.price.sum()] }

    def xml = new StringWriter()
    new MarkupBuilder(xml).orders {
        orders.sort(false) { it.price }.take(40).each { each -> order(id: each.id, each.region) }
    }
    assert new XmlSlurper().parseText(xml.toString()).order.size() == 40
    assert invoice.make(totals: totals).toString().contains('north')
    if (round % 10 == 0) println 'ROUND'
}
